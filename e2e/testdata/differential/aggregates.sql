SELECT count(*), count(v), sum(v), min(v), max(v), avg(v) FROM l
SELECT count(*), count(k), sum(k), min(g), max(d), avg(d) FROM void
SELECT k, count(*) FROM void GROUP BY k
SELECT count(*), sum(v), max(g) FROM l WHERE false
SELECT k, count(*), count(v), sum(v), min(g), max(d), avg(v) FROM l GROUP BY k
SELECT g, k, sum(d), avg(d) FROM l GROUP BY 1, 2
SELECT d, count(*) FROM l GROUP BY d
SELECT k % 2, v IS NULL, count(*) FROM l GROUP BY k % 2, v IS NULL
SELECT k + 1, sum(v) * 2 + k FROM l GROUP BY k
SELECT g FROM l GROUP BY g HAVING sum(v) > 0 AND g <> 'c'
SELECT count(*) FROM l HAVING count(*) > 100
SELECT sum(1), count(NULL), min(2), sum(v + 1) FROM l
SELECT g, count(*) FILTER (WHERE v > 5), sum(v) FILTER (WHERE k = 1), max(d) FILTER (WHERE false) FROM l GROUP BY g
SELECT g, sum(CASE WHEN v > 5 THEN d END), count(CASE WHEN k = 1 THEN 1 END) FROM l GROUP BY g
SELECT g, bool_and(v > 5), bool_or(v > 5) FROM l GROUP BY g
SELECT g, stddev_samp(v), stddev_pop(v), var_samp(v), var_pop(v) FROM l GROUP BY g
SELECT var_samp(CAST(v AS double) + 1e6) FROM l
SELECT max(n), avg(n) FROM (SELECT count(*) AS n FROM l GROUP BY k) c
SELECT min(i8), max(i8), min(i16), max(i32), min(i64), max(i64), min(f32), max(f64), min(b), max(b) FROM edges
SELECT sum(i8), sum(i16), sum(i32) FROM edges WHERE i8 > 0
SELECT avg(i64) FROM edges WHERE i64 > 0
SELECT min(s), max(s), count(DISTINCT s) FROM words
SELECT i64, i32, count(*) FROM edges GROUP BY i64, i32
SELECT f64, count(*) FROM edges GROUP BY f64
SELECT b, i8, count(*) FROM edges GROUP BY b, i8
SELECT s, count(*) FROM words GROUP BY s

-- DISTINCT.
SELECT DISTINCT k FROM l
SELECT DISTINCT k, g, v, d FROM l
SELECT count(DISTINCT k) FROM l
SELECT count(DISTINCT k), count(DISTINCT g), count(*), sum(DISTINCT v), sum(v) FROM l
SELECT g, count(DISTINCT k), sum(DISTINCT d), avg(DISTINCT v), max(id) FROM l GROUP BY g
SELECT g, count(DISTINCT v) FILTER (WHERE id > 1), count(DISTINCT v) FILTER (WHERE k > 1) FROM l GROUP BY g
SELECT k, count(DISTINCT k) FROM l GROUP BY k
SELECT count(DISTINCT k), sum(DISTINCT d), count(*) FROM void
SELECT DISTINCT count(*) FROM l GROUP BY k

-- Aggregates over joins that repeat or drop rows.
SELECT r.g, sum(l.v), count(*), avg(l.d) FROM l JOIN r ON l.k = r.k GROUP BY r.g
SELECT l.g, sum(l.v), sum(r.w), count(r.w), count(*) FROM l LEFT JOIN r ON l.k = r.k GROUP BY l.g
SELECT count(*), sum(l.v), count(DISTINCT l.v) FROM l JOIN r ON l.g = r.g
SELECT count(*), count(l.v), sum(l.v) FROM l JOIN void ON l.k = void.k

-- Grouping sets. A NULL key must stay apart from a rolled-up one.
SELECT g, k, sum(v) FROM l GROUP BY ROLLUP (g, k)
SELECT g, k, count(*), grouping(g), grouping(k), grouping(g, k) FROM l GROUP BY CUBE (g, k)
SELECT g, k, avg(d) FROM l GROUP BY GROUPING SETS ((g), (k), ())
SELECT g, count(*) FROM l GROUP BY GROUPING SETS ((g), (g), (), ())
SELECT g, k, v, count(*) FROM l GROUP BY g, ROLLUP (k, v)
SELECT g, k, v, count(*) FROM l GROUP BY ROLLUP ((g, k), v)
SELECT k, sum(k), count(k) FROM l GROUP BY ROLLUP (k)
SELECT g, count(DISTINCT v), count(DISTINCT k), min(d) FROM l GROUP BY ROLLUP (g)
SELECT k, count(*), sum(d) FROM void GROUP BY ROLLUP (k)
SELECT coalesce(g, 'all'), count(*) FROM l GROUP BY ROLLUP (g) HAVING grouping(g) = 1 OR count(*) > 2
SELECT * FROM (SELECT g, k, count(*) AS n FROM l GROUP BY CUBE (g, k)) c WHERE g IS NULL
SELECT * FROM (SELECT g, k, count(*) AS n FROM l GROUP BY ROLLUP (g, k)) c WHERE k = 1
