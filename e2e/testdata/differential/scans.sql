-- Filters that statistics can and cannot decide.
SELECT count(*), count(k), count(late), min(id), max(grows), min(s), max(dt), sum(d) FROM big
SELECT * FROM big WHERE id IN (0, 2047, 2048, 122879, 122880, 299999, 300000)
SELECT * FROM big WHERE id BETWEEN 122870 AND 122890
SELECT count(*) FROM big WHERE late IS NULL
SELECT count(*), min(id) FROM big WHERE late <> 3
SELECT count(*) FROM big WHERE grows > 99
SELECT count(*) FROM big WHERE grows = 300 OR id < 0
SELECT count(*), sum(id) FROM big WHERE dt > DATE '2001-09-22' AND g IN ('a', 'f') AND d < 0
SELECT count(*) FROM big WHERE g IS NULL OR g > 'e'
SELECT id, g, d FROM big WHERE s = 'name 777'
SELECT count(*) FROM big WHERE s LIKE '%99_' AND NOT k BETWEEN 100 AND 900

-- Groups, joins, sorts and windows that span batches and splits.
SELECT g, late, count(*), sum(d), avg(d), min(s), max(grows) FROM big GROUP BY g, late
SELECT k, count(*), avg(id), stddev_samp(id) FROM big GROUP BY k
SELECT count(*), sum(n * n), max(total) FROM (SELECT count(*) AS n, sum(d) AS total FROM big GROUP BY sparse) x
SELECT count(*), sum(n * n) FROM (SELECT count(*) AS n FROM big GROUP BY s, g, late) x
SELECT count(DISTINCT grows), count(DISTINCT s), count(DISTINCT d) FROM big
SELECT g, year(dt), count(DISTINCT k), sum(d) FROM big GROUP BY CUBE (g, late), dt HAVING dt = DATE '2000-01-01'
SELECT sum(CAST(grows AS decimal(38, 0))) FROM big
SELECT l.id, count(big.id), sum(big.d) FROM l LEFT JOIN big ON l.k = big.k GROUP BY l.id
SELECT count(*), count(l.id) FROM big LEFT JOIN l ON l.g = big.g AND l.v > big.late
SELECT count(*), sum(a.id - b.id), sum(b.d) FROM big a JOIN big b ON a.sparse = b.sparse AND a.id < b.id
SELECT count(*), count(a.id), count(b.id) FROM big a FULL JOIN big b ON a.id = b.grows
SELECT count(*), max(b.id) FROM big a JOIN big b ON a.s = b.s AND a.g = b.g WHERE a.late = 1
SELECT count(*) FROM big WHERE id NOT IN (SELECT grows FROM big)
SELECT count(*) FROM big WHERE id NOT IN (SELECT k FROM big)
SELECT count(*) FROM big WHERE late NOT IN (SELECT k FROM big WHERE k > 2)
SELECT count(*) FROM big a WHERE d > (SELECT avg(d) + 0.001 FROM big b WHERE b.k = a.k)
SELECT count(*) FROM (SELECT s, g FROM big WHERE id < 200000 EXCEPT SELECT s, late::varchar FROM big INTERSECT SELECT s, '1' FROM big) x
SELECT id, s FROM big ORDER BY s DESC, id LIMIT 20
SELECT id FROM big ORDER BY late NULLS FIRST, d DESC OFFSET 5000 LIMIT 10
SELECT id, d FROM big WHERE id % 29 = 0 ORDER BY d, g DESC
SELECT count(*) FROM (SELECT id FROM big LIMIT 130000) x
SELECT sum(n * id) FROM (SELECT id, rank() OVER (PARTITION BY g ORDER BY d) AS n FROM big) x
SELECT sum(m), count(m) FROM (SELECT max(d) OVER (ORDER BY id ROWS BETWEEN 3000 PRECEDING AND 5 FOLLOWING) AS m FROM big WHERE k < 100) x
