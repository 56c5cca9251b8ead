-- Both engines must refuse each query. After it comes a pattern for Shoal's message.
SELECT v / k FROM l -- by zero
SELECT v % k FROM l -- by zero
SELECT i32 + i32 FROM edges -- overflow|out of range
SELECT i64 + 1 FROM edges -- overflow|out of range
SELECT i64 * i64 FROM edges -- overflow|out of range
SELECT -i64 FROM edges -- overflow|out of range
SELECT abs(i64) FROM edges -- overflow|out of range
SELECT i64 / -1 FROM edges -- overflow|out of range
SELECT d38 + 1 FROM edges -- overflow|out of range
SELECT d38 * d38 FROM edges -- overflow|out of range
SELECT sum(d38) FROM edges, l WHERE d38 > 0 -- overflow|out of range
SELECT max(grows * grows) FROM big -- overflow|out of range
SELECT CAST(i64 AS integer) FROM edges -- overflow|out of range|cast
SELECT CAST(d AS decimal(4, 2)) FROM l -- overflow|out of range|cast
SELECT CAST(s AS integer) FROM words WHERE id = 6 -- abc
SELECT CAST('2023-02-29' AS date) -- 2023-02-29
SELECT (SELECT k FROM r) FROM l -- more than one|multiple
SELECT (SELECT w FROM r WHERE r.k = l.k) FROM l -- more than one|multiple
SELECT k FROM l, r -- ambiguous
SELECT g, v FROM l GROUP BY g -- group by
SELECT id FROM l WHERE sum(v) > 0 -- aggregate
SELECT id FROM l WHERE rank() OVER (ORDER BY v) = 1 -- window
SELECT k, g FROM l UNION SELECT k FROM r -- columns
SELECT id FROM l ORDER BY 2 -- position|select list
SELECT dt * 2 FROM days -- date
