-- A month of a web site's requests, with a page for every five and a visitor for every ten.
CREATE MACRO section(page) AS pick(['products', 'news', 'blog', 'search', 'help', 'forum', 'video', 'account', 'checkout'], page, 0);
CREATE MACRO url(page) AS
    'https://' || pick(['www', 'shop', 'm', 'docs', 'static'], page, 1) || '.example.com/' || section(page)
    || '/' || word(skewed(200, page, 2)) || '/' || words(page, 3, '-') || '-' || page || pick(['', '.html', '/', '.json'], page, 6);
CREATE MACRO agent(k) AS CASE
    WHEN k % 23 = 7 THEN 'Mozilla/5.0 (compatible; ' || word(k) || pick(['bot', 'Bot', 'spider', 'Crawler'], k, 7)
        || '/2.' || k % 10 || '; +https://' || word(k) || '.example/about.html)'
    ELSE 'Mozilla/5.0 (' || pick(['Windows NT 10.0; Win64; x64', 'Linux; Android 14; Mobile', 'iPhone; CPU iPhone OS 17_5 like Mac OS X',
        'Macintosh; Intel Mac OS X 10_15_7', 'X11; Linux x86_64'], k, 8) || ') AppleWebKit/537.36 (KHTML, like Gecko) '
        || pick(['Chrome', 'Version', 'Firefox', 'Edg'], k, 9) || '/' || 130 - skewed(40, k, 10) || '.0.' || k || '.0 Safari/537.36'
    END;

CREATE TABLE pages AS
SELECT url(i) AS url, section(i) AS section, words(i, 3, ' ') AS title, word(below(500, i, 11)) AS author
FROM range($rows / 5) t(i);

CREATE TABLE visitors AS
SELECT sparse(i, 12) AS visitor_id,
    pick(['US', 'IN', 'DE', 'BR', 'GB', 'JP', 'FR', 'ES', 'CA', 'MX', 'NG', 'ID', 'IT', 'PL', 'KR', 'AU'], i, 13) AS country,
    pick(['free', 'plus', 'team', 'enterprise'], i, 14) AS tier
FROM range($rows / 10) t(i);

CREATE TABLE hits AS
SELECT TIMESTAMP '2026-03-01' + to_seconds(i * 30 * 86400 / $rows) AS seen_at,
    sparse(visitor, 12) AS visitor_id,
    concat_ws('.', 10, below(256, visitor, 15), below(256, visitor, 16), below(256, visitor, 17)) AS address,
    pick(['GET', 'GET', 'GET', 'POST', 'HEAD', 'PUT'], i, 18) AS method,
    url(skewed($rows / 5, i, 19))
        || if(below(5, i, 20) = 0, '?utm_source=' || word(skewed(50, i, 21)) || '&session=' || lower(hex(bits(i / 64, 22))), '') AS url,
    CASE below(10, i, 23) / 3
        WHEN 0 THEN url(skewed($rows / 5, i, 24))
        WHEN 1 THEN 'https://www.' || pick(['seek', 'finder', 'lookup'], i, 25) || '.example/search?q=' || words(skewed($rows, i, 26), 27, '+')
        WHEN 2 THEN pick(['https://', 'https://www.', 'http://'], i, 30) || word(skewed(2048, i, 31)) || '.example/' || words(skewed(1000, i, 32), 33, '/')
    END AS referrer,
    agent(skewed(5000, visitor, 36)) AS agent,
    pick([200, 200, 200, 200, 200, 304, 302, 404, 403, 500], i, 37) AS status,
    200 + skewed(2000000, i, 38) AS bytes,
    1 + skewed(5000, i, 39) AS millis
FROM (SELECT i, if(below(3, i, 40) = 0, skewed($rows / 10, i, 41), below($rows / 10, i, 41)) AS visitor FROM range($rows) t(i));
