-- IN and NOT IN, with NULLs on either side and with empty sets.
SELECT id FROM l WHERE k IN (SELECT k FROM r)
SELECT id FROM l WHERE k NOT IN (SELECT k FROM r)
SELECT id FROM l WHERE k NOT IN (SELECT k FROM r WHERE k IS NOT NULL)
SELECT id FROM l WHERE k NOT IN (SELECT k FROM void)
SELECT id FROM l WHERE g NOT IN (SELECT g FROM r WHERE g > '')
SELECT id FROM l WHERE (k IN (SELECT k FROM r)) IS NULL
SELECT id FROM l WHERE k IN (SELECT k FROM r WHERE w > 7) OR v IS NULL
SELECT id FROM l WHERE NOT (k IN (SELECT k FROM r WHERE k < 3) AND v > 0)
SELECT id, k IN (SELECT k FROM r) FROM l
SELECT id, k NOT IN (SELECT k FROM r WHERE k > 1) FROM l
SELECT id, k IN (SELECT k FROM void) FROM l
SELECT id FROM l WHERE v IN (SELECT w FROM r WHERE r.k = l.k)
SELECT id FROM l WHERE v NOT IN (SELECT w FROM r WHERE r.k = l.k)
SELECT id FROM l WHERE v NOT IN (SELECT w FROM r WHERE r.id > l.id)
SELECT id, v IN (SELECT w FROM r WHERE r.g = l.g) FROM l
SELECT id FROM l WHERE k IN (SELECT k FROM r GROUP BY k HAVING count(*) > 1)
SELECT id FROM l WHERE k IN (SELECT k FROM r ORDER BY id DESC LIMIT 3)

-- EXISTS.
SELECT id FROM l WHERE EXISTS (SELECT * FROM r WHERE r.k = l.k)
SELECT id FROM l WHERE NOT EXISTS (SELECT * FROM r WHERE r.k = l.k)
SELECT id FROM l WHERE EXISTS (SELECT 1 FROM r WHERE r.k = l.k AND r.w <> l.v)
SELECT id FROM l WHERE NOT EXISTS (SELECT 1 FROM r WHERE r.k = l.k AND r.w <> l.v)
SELECT id FROM l WHERE NOT EXISTS (SELECT 1 FROM r WHERE r.k = l.k AND l.v > 5)
SELECT id FROM l WHERE EXISTS (SELECT 1 FROM r WHERE r.w > l.v + 25)
SELECT id FROM l WHERE EXISTS (SELECT 1 FROM r WHERE r.k = l.k) OR EXISTS (SELECT 1 FROM r WHERE r.g = l.g)
SELECT id FROM l WHERE EXISTS (SELECT count(*) FROM r WHERE r.k = l.k)
SELECT id FROM l WHERE EXISTS (SELECT 1 FROM r WHERE r.k = l.k OR l.k IS NULL)
SELECT id, EXISTS (SELECT 1 FROM r WHERE r.k = l.k), EXISTS (SELECT * FROM void) FROM l

-- Quantified comparisons.
SELECT id, v > ALL (SELECT w FROM r WHERE w < 10), v > ANY (SELECT w FROM r) FROM l
SELECT id, v <= ALL (SELECT w FROM r), v < ALL (SELECT k FROM void), v < SOME (SELECT k FROM void) FROM l
SELECT id, k = ANY (SELECT k FROM r), k <> ALL (SELECT k FROM r WHERE k > 0) FROM l
SELECT id, k = ALL (SELECT k FROM r WHERE id < 3), k <> ANY (SELECT k FROM r WHERE id < 3) FROM l
SELECT id FROM l WHERE v >= ALL (SELECT w FROM r WHERE r.k = l.k)

-- Scalar subqueries. An aggregate over no rows still gives one row.
SELECT id, (SELECT max(w) FROM r), (SELECT k FROM void) FROM l
SELECT id FROM l WHERE v > (SELECT avg(w) FROM r)
SELECT id, (SELECT w FROM r WHERE r.id = l.id) FROM l
SELECT id, (SELECT count(*) FROM r WHERE r.k = l.k) FROM l
SELECT id FROM l WHERE (SELECT count(w) FROM r WHERE r.k = l.k) = 0
SELECT id FROM l WHERE 0 IN (SELECT count(*) FROM r WHERE r.k = l.k)
SELECT id, (SELECT count(*) + 1 FROM r WHERE r.g = l.g) FROM l
SELECT id, (SELECT coalesce(sum(w), -1) FROM r WHERE r.k = l.k) FROM l
SELECT id, (SELECT count(*) FROM r WHERE r.k = l.k GROUP BY r.k) FROM l
SELECT id, (SELECT count(*) FROM r WHERE r.k = l.k HAVING count(*) < 2) FROM l
SELECT id, (SELECT count(DISTINCT g) FROM r WHERE r.w <= l.v) FROM l
SELECT id, (SELECT sum(r.w + l.v) FROM r WHERE r.k = l.k) FROM l
SELECT id, (SELECT count(*) FROM r WHERE r.k IS NOT DISTINCT FROM l.k) FROM l
SELECT id, (SELECT w FROM r WHERE r.k = l.k ORDER BY id DESC LIMIT 1) FROM l
SELECT id, (SELECT l.v + 1) FROM l
SELECT id FROM l a WHERE v = (SELECT max(v) FROM l b WHERE b.g = a.g)
SELECT g, sum(v) FROM l GROUP BY g HAVING sum(v) > (SELECT min(w) FROM r WHERE r.g = l.g)
SELECT k, (SELECT count(*) FROM r WHERE r.k = l.k) FROM l GROUP BY k
SELECT sum((SELECT count(*) FROM r WHERE r.k = l.k)) FROM l
SELECT id FROM l ORDER BY (SELECT count(*) FROM r WHERE r.g = l.g), id
SELECT l.id, r.id FROM l JOIN r ON l.k = r.k AND r.w = (SELECT max(w) FROM r x WHERE x.k = l.k)

-- Correlation through several levels and through other operators.
SELECT id FROM l WHERE EXISTS (SELECT 1 FROM r WHERE r.k = l.k AND EXISTS (SELECT 1 FROM l x WHERE x.g = r.g AND x.id > l.id))
SELECT id FROM l WHERE NOT EXISTS (SELECT 1 FROM r WHERE r.k = 1 AND NOT EXISTS (SELECT 1 FROM l x WHERE x.k = l.k AND x.g = r.g))
SELECT id, (SELECT count(*) FROM r WHERE r.w > (SELECT min(x.v) FROM l x WHERE x.g = l.g)) FROM l
SELECT id, (SELECT max((SELECT count(*) FROM l x WHERE x.k = r.k AND x.id <> l.id)) FROM r) FROM l
SELECT id, (SELECT count(*) FROM (SELECT w FROM r WHERE r.k = l.k UNION SELECT v FROM l x WHERE x.g = l.g) u) FROM l
SELECT id, (SELECT count(*) FROM (SELECT DISTINCT g FROM r WHERE r.id < l.id) u) FROM l
SELECT id, (SELECT max(n) FROM (SELECT row_number() OVER (ORDER BY w) AS n FROM r WHERE r.g = l.g) u) FROM l
SELECT id, (SELECT count(x.id) FROM r LEFT JOIN l x ON x.k = r.k WHERE r.g = l.g) FROM l
SELECT l.id, x.w FROM l, LATERAL (SELECT w FROM r WHERE r.k = l.k) x
SELECT l.id, x.n FROM l CROSS JOIN LATERAL (SELECT count(*) AS n FROM r WHERE r.w < l.v) x
SELECT l.id, x.id FROM l LEFT JOIN LATERAL (SELECT id FROM r WHERE r.g = l.g ORDER BY id LIMIT 2) x ON true
SELECT count(*) FROM big WHERE id >= ALL (SELECT id - 5 FROM big)
