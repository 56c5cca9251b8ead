SELECT l.id, r.id FROM l JOIN r ON l.k = r.k
SELECT l.id, r.id FROM l LEFT JOIN r ON l.k = r.k
SELECT l.id, r.id FROM l RIGHT JOIN r ON l.k = r.k
SELECT l.id, r.id FROM l FULL JOIN r ON l.k = r.k
SELECT l.id, r.id FROM l CROSS JOIN r
SELECT * FROM l FULL JOIN r ON l.g = r.g
SELECT l.id, r.id FROM l FULL JOIN r ON l.k = r.k AND l.g = r.g
SELECT l.id, r.id FROM l JOIN r ON l.d = r.d
SELECT l.id, r.id FROM l JOIN r ON l.v = r.d
SELECT l.id, r.id FROM l JOIN r ON l.k + 1 = r.k * 2
SELECT l.id, r.id FROM l JOIN r ON coalesce(l.k, -9) = coalesce(r.k, -9)
SELECT l.id, r.id FROM l JOIN r ON l.k IS NOT DISTINCT FROM r.k
SELECT l.id, r.id FROM l LEFT JOIN r ON l.k IS NOT DISTINCT FROM r.k AND l.g = r.g
SELECT k, l.id, r.id FROM l JOIN r USING (k)
SELECT k, g, v, w FROM l FULL JOIN r USING (k, g)
SELECT k, v FROM l RIGHT JOIN r USING (k) WHERE k > 2

-- Conditions that are not equalities.
SELECT l.id, r.id FROM l JOIN r ON l.v < r.w
SELECT l.id, r.id FROM l LEFT JOIN r ON l.v BETWEEN r.w - 2 AND r.w + 2
SELECT l.id, r.id FROM l RIGHT JOIN r ON l.v > r.w + 12
SELECT l.id, r.id FROM l FULL JOIN r ON l.v > r.w + 12
SELECT l.id, r.id FROM l JOIN r ON l.k = r.k OR l.g = r.g
SELECT l.id, r.id FROM l LEFT JOIN r ON l.k = r.k AND l.v > r.w
SELECT l.id, r.id FROM l RIGHT JOIN r ON l.k = r.k AND l.v <> r.w
SELECT l.id, r.id FROM l FULL JOIN r ON l.k = r.k AND l.v >= r.w
SELECT l.id, r.id FROM l, r WHERE (l.k = r.k AND l.g = 'a' AND r.w > 5) OR (l.k = r.k AND l.g = 'b')

-- Predicates that may not move across an outer join, and some that may.
SELECT l.id, r.id FROM l LEFT JOIN r ON l.k = r.k AND l.g = 'a'
SELECT l.id, r.id FROM l LEFT JOIN r ON l.k = r.k AND r.g = 'b'
SELECT l.id, r.id FROM l LEFT JOIN r ON l.k = r.k WHERE r.g = 'b'
SELECT l.id, r.id FROM l LEFT JOIN r ON l.k = r.k WHERE r.w IS NULL
SELECT l.id, r.id FROM l LEFT JOIN r ON l.k = r.k WHERE coalesce(r.w, 0) = 0
SELECT l.id, r.id FROM l LEFT JOIN r ON l.k = r.k WHERE r.w > 5 OR l.v > 5
SELECT l.id, r.id FROM l LEFT JOIN r ON l.k = r.k WHERE r.w IS DISTINCT FROM 10
SELECT l.id, r.id FROM l LEFT JOIN r ON l.k = r.k WHERE CASE WHEN r.id > 0 THEN false ELSE true END
SELECT l.id, r.id FROM l LEFT JOIN r ON l.k = r.k AND r.k = 1
SELECT l.id, r.id FROM l FULL JOIN r ON l.k = r.k AND l.k = 1
SELECT l.id, r.id FROM l FULL JOIN r ON l.k = r.k WHERE l.v > 0
SELECT l.id, x.one FROM l LEFT JOIN (SELECT k, 1 AS one FROM r) x ON l.k = x.k
SELECT l.id, x.w FROM l LEFT JOIN (SELECT k, coalesce(w, -1) AS w FROM r) x ON l.k = x.k
SELECT l.id FROM l LEFT JOIN r ON l.k = r.k
SELECT l.id, r.id FROM l LEFT JOIN r ON false
SELECT l.id, r.id FROM l FULL JOIN r ON false
SELECT l.id, x.id FROM l JOIN (SELECT * FROM r ORDER BY id LIMIT 3) x ON l.k = x.k WHERE l.k >= 2

-- Empty sides.
SELECT * FROM l JOIN void ON l.k = void.k
SELECT * FROM l LEFT JOIN void ON l.k = void.k
SELECT * FROM void FULL JOIN r ON r.g = void.g
SELECT count(*) FROM l, void

-- Three or more tables.
SELECT a.id, r.id, b.id FROM l a JOIN r ON a.k = r.k JOIN l b ON r.g = b.g
SELECT a.id, r.id, b.id FROM l a LEFT JOIN r ON a.k = r.k LEFT JOIN l b ON r.w = b.v
SELECT a.id, r.id, b.id FROM l a LEFT JOIN (r JOIN l b ON r.w = b.v) ON a.k = r.k
SELECT a.id, r.id, b.id FROM l a FULL JOIN r ON a.k = r.k FULL JOIN l b ON r.k = b.k
SELECT a.id, r.id, b.id FROM l a, r, l b WHERE a.k = r.k AND r.k = b.k AND b.v = a.v AND a.k > 0
SELECT a.id, r.id, b.id FROM l a, r, l b WHERE a.v + r.w = b.v
SELECT r.k, count(*) FROM l RIGHT JOIN r ON l.k = r.k GROUP BY r.k
SELECT l.k, count(*) FROM l FULL JOIN r ON l.k = r.k GROUP BY l.k
WITH c AS (SELECT k, sum(v) AS s FROM l GROUP BY k) SELECT * FROM c a JOIN c b ON a.k = b.k + 1 WHERE a.s > 0 AND b.s < 16

-- Keys at the ends of their range.
SELECT a.id, b.id FROM edges a JOIN edges b ON a.i64 = b.i64
SELECT a.id, b.id FROM edges a JOIN edges b ON a.i8 = b.i64
SELECT a.id, b.id FROM edges a JOIN edges b ON a.i32 = b.i32 AND a.i64 = b.i64 AND a.b = b.b
SELECT a.id, b.id FROM edges a JOIN edges b ON a.d38 = b.d38
SELECT a.id, b.id FROM edges a JOIN edges b ON a.f64 = b.f64
SELECT a.id, b.id FROM words a JOIN words b ON a.s = b.s
SELECT a.id, b.id FROM days a JOIN days b ON a.dt = b.ts
SELECT count(*) FROM big a JOIN big b ON a.k <> b.k AND a.id * 2 = b.id
