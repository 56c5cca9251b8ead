SELECT * FROM edges
SELECT id, v + k, v - k, v * k, -v, abs(v) FROM l
SELECT id, v / k, v % k FROM l WHERE k <> 0
SELECT 7 / 2, -7 / 2, 7 % -2, -7 % 2, 2 + 3 * 4 - 6 / 2, 7e0 / 2
SELECT id, CAST(i32 AS bigint) * i32, i8 + i64 FROM edges WHERE id > 2
SELECT id, i8 < i16, i32 = i64, i64 > 9007199254740992, i8 < 1000, i16 > -100000 FROM edges
SELECT id FROM edges WHERE i64 >= 9223372036854775807 OR i32 < -2147483647
SELECT id FROM edges WHERE i8 BETWEEN -1000 AND 0
SELECT id FROM edges WHERE i32 > 0.5 AND i32 <> 65535.5
SELECT id FROM edges WHERE f64 = 0
SELECT id, f32 * 2, f32 + f64, -f64, abs(f32) FROM edges
SELECT id, sqrt(abs(v)), power(v, 2), exp(k), ln(id), sign(v) FROM l
SELECT id, floor(f32), ceil(f32), round(f32) FROM edges
SELECT id, TRY_CAST(i64 AS integer), TRY_CAST(i32 AS smallint), TRY_CAST(i16 AS tinyint), TRY_CAST(f64 AS bigint) FROM edges
SELECT id, CAST(i64 AS varchar), CAST(i64 AS double), CAST(b AS integer), CAST(i8 AS boolean), CAST(b AS varchar) FROM edges

-- A row that a condition excludes raises no error.
SELECT id, CASE WHEN k <> 0 THEN v / k END FROM l
SELECT id, v / nullif(k, 0) FROM l
SELECT id, coalesce(id, 1 / (id - id)) FROM l
SELECT id, CASE WHEN i64 < 100 THEN i64 + 1 ELSE i64 - 1 END FROM edges
SELECT sum(v / k) FROM l WHERE k > 0

-- Three-valued logic.
SELECT a.b, c.b, a.b AND c.b, a.b OR c.b, NOT a.b, a.b = c.b, a.b IS DISTINCT FROM c.b FROM edges a, edges c
SELECT id FROM l WHERE NOT (v > 5 OR k = 1)
SELECT id FROM l WHERE v = v
SELECT id FROM l WHERE v > 5 OR NOT v > 5
SELECT id, v = NULL, v * 0, v - v, NULL OR v > 0, NULL AND v > 0 FROM l
SELECT id, k IN (1, 3), k IN (1, NULL), k NOT IN (1, NULL), k IN (v, id) FROM l
SELECT id FROM l WHERE k NOT IN (1, 2, 4294967299)
SELECT id, v BETWEEN k AND 10, v NOT BETWEEN 0 AND NULL FROM l
SELECT id, CASE k WHEN 1 THEN 'one' WHEN NULL THEN 'null' WHEN v THEN 'v' ELSE g END FROM l
SELECT id, coalesce(v, k, -1), nullif(v, 10), if(v > 5, d, k) FROM l
SELECT id, greatest(v, k, 4), least(v, k, 4) FROM l WHERE v + k IS NOT NULL

-- Decimals, within 18 digits and past them.
SELECT id, d + 1, d - 0.001, d * d, d * v, -d, abs(d) FROM l
SELECT id, d / 3, d / 0.07, v / d FROM l WHERE d <> 0
SELECT id, d % 2, d % 0.4 FROM l
SELECT id, round(d), round(d, 1), round(d, -1), floor(d), ceil(d) FROM l
SELECT id, CAST(d AS integer), CAST(d AS decimal(9, 1)), CAST(d AS double), CAST(d AS varchar), CAST(v AS decimal(5, 2)) FROM l
SELECT id, TRY_CAST(d AS decimal(4, 2)), TRY_CAST(d AS decimal(8, 1)) FROM l
SELECT id FROM l WHERE d > 1.499 AND d <> 2.501 AND d < 100
SELECT id FROM l WHERE d IN (1.5, 0, 33.333)
SELECT l.id, r.id, l.d + r.d, l.d * r.d, l.d < r.d FROM l, r
SELECT 0.1 + 0.2 = 0.3, 1.10 = 1.1, CAST('-12.345' AS decimal(5, 2)), CAST(2.5 AS integer), CAST(-2.5 AS integer)
SELECT 123456789012345678901234567890 + 1, 99999999999999999.9 + 0.11
SELECT sum(d18), min(d18), max(d18) FROM edges WHERE d18 > 0
SELECT sum(d18), avg(d18) FROM edges, l WHERE d18 > 0
SELECT id, CAST(d18 AS decimal(19, 2)) * d18, CAST(d18 AS decimal(19, 2)) + d18 FROM edges
SELECT id, CAST(i64 AS decimal(19, 0)) * CAST(i64 AS decimal(19, 0)) FROM edges
SELECT id, -d38, abs(d38), d38 > i64, CAST(d38 AS double), CAST(d38 AS varchar), TRY_CAST(d38 AS bigint) FROM edges
SELECT id, d38 + 1, d38 * 3, d38 % 1000 FROM edges WHERE id > 2
SELECT sum(d38), min(d38), max(d38), count(DISTINCT d38) FROM edges WHERE id > 2
SELECT id, CAST(frac AS decimal(12, 2)), CAST(frac AS bigint), floor(frac), ceil(frac), frac > 0 FROM edges
SELECT id FROM edges WHERE d38 > 9223372036854775807 AND d38 <= 18446744073709551616
SELECT g, sum(d), avg(d), sum(d) / count(*) FROM r GROUP BY g
