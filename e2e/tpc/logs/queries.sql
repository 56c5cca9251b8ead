-- 1. A substring of a string with many values.
SELECT count(*), sum(bytes) FROM hits WHERE url LIKE '%checkout%';

-- 2. Patterns of several parts, on two columns.
SELECT status, count(*) FROM hits
WHERE url LIKE 'https://shop.%/products/%.html%' AND referrer NOT LIKE '%.example.com/%'
GROUP BY status;

-- 3. A substring in any case, of a long string with few values.
SELECT agent, count(*) AS n FROM hits WHERE lower(agent) LIKE '%bot%' GROUP BY agent ORDER BY n DESC LIMIT 10;

-- 4. A regular expression as a filter.
SELECT count(*), sum(millis) FROM hits WHERE regexp_like(url, '/(news|blog)/[a-z]+/[a-z-]+-[0-9]{2,4}[.]html');

-- 5. Groups by a captured part.
SELECT regexp_extract(referrer, '^https?://(?:www[.])?([^/]+)/', 1) AS host, count(*) AS n, avg(length(referrer)), min(referrer)
FROM hits WHERE referrer IS NOT NULL GROUP BY 1 ORDER BY n DESC LIMIT 25;

-- 6. Groups by a rewritten string.
SELECT regexp_replace(url, '[?].*$', '') AS page, count(*) AS n FROM hits WHERE status >= 400 GROUP BY 1 ORDER BY n DESC LIMIT 10;

-- 7. Distinct strings.
SELECT count(DISTINCT url) FROM hits;

-- 8. Two distinct counts in each of a few groups.
SELECT method, status, count(DISTINCT visitor_id) AS visitors, count(DISTINCT address) AS addresses FROM hits GROUP BY method, status;

-- 9. The top URLs.
SELECT url, count(*) AS n, sum(bytes) FROM hits GROUP BY url ORDER BY n DESC LIMIT 10;

-- 10. A distinct count in each of many groups.
SELECT url, count(DISTINCT visitor_id) AS n FROM hits WHERE status = 200 GROUP BY url ORDER BY n DESC LIMIT 10;

-- 11. Groups by two strings.
SELECT address, agent, count(*) AS n, max(millis) FROM hits GROUP BY address, agent ORDER BY n DESC LIMIT 10;

-- 12. The first few of the rows that match, whole.
SELECT * FROM hits WHERE referrer LIKE '%search?q=%mar%' ORDER BY millis DESC, seen_at LIMIT 10;

-- 13. A join on a string.
SELECT section, author, count(*) AS n, sum(bytes) FROM hits JOIN pages ON hits.url = pages.url
GROUP BY section, author ORDER BY n DESC LIMIT 20;

-- 14. A join on a sparse 64-bit key.
SELECT country, tier, count(*), sum(bytes) FROM hits JOIN visitors ON hits.visitor_id = visitors.visitor_id GROUP BY country, tier;

-- 15. Both joins, each of them selective.
SELECT title, count(*) AS n FROM hits
JOIN visitors ON hits.visitor_id = visitors.visitor_id JOIN pages ON hits.referrer = pages.url
WHERE country = 'JP' AND section = 'help' GROUP BY title ORDER BY n DESC LIMIT 10;
