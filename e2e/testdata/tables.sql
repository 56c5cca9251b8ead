-- DuckDB runs this script and writes each table to a Parquet file.

-- l and r have repeated keys, NULL keys, and keys that the other lacks.
CREATE TABLE l (id integer, k integer, g varchar, v integer, d decimal(9, 2));
INSERT INTO l VALUES
    (1, 1, 'a', 10, 1.50), (2, 1, 'a', 10, 1.50), (3, 1, 'b', NULL, -2.25), (4, 2, 'b', 20, NULL),
    (5, 2, NULL, -5, 0.00), (6, 3, 'c', 0, 9999999.99), (7, NULL, 'a', 7, 0.01), (8, NULL, NULL, NULL, NULL),
    (9, 5, '', 20, -9999999.99), (10, -1, 'c', 3, 33.33), (11, 0, 'A', -20, 0.05), (12, 7, 'd', NULL, NULL),
    (13, 3, 'c', 15, 100.00), (14, NULL, NULL, 1, 2.50);

CREATE TABLE r (id integer, k bigint, g varchar, w smallint, d decimal(20, 4));
INSERT INTO r VALUES
    (1, 1, 'a', 10, 1.5), (2, 1, 'b', 5, 1.5001), (3, 2, 'b', NULL, 0), (4, 2, 'b', 20, NULL),
    (5, 4, 'e', 40, 100), (6, NULL, 'a', 7, -2.25), (7, NULL, NULL, NULL, NULL), (8, 3, NULL, 0, 33.33),
    (9, 4294967297, '', -1, 9999999999999999.9999), (10, 0, 'c', 3, 2.5);

CREATE TABLE void (k integer, g varchar, d decimal(9, 2));

-- The least and greatest value of each type, and the values around zero.
CREATE TABLE edges (
    id integer, i8 tinyint, i16 smallint, i32 integer, i64 bigint, f32 real, f64 double,
    d18 decimal(18, 2), d38 decimal(38, 0), frac decimal(38, 30), b boolean
);
INSERT INTO edges VALUES
    (1, -128, -32768, -2147483648, -9223372036854775808, -1.5, '-1e300', -9999999999999999.99,
        '-99999999999999999999999999999999999999', '-0.000000000000000000000000000001', false),
    (2, 127, 32767, 2147483647, 9223372036854775807, 1024.25, '1e300', 9999999999999999.99,
        '99999999999999999999999999999999999999', '99999999.999999999999999999999999999999', true),
    (3, 0, 0, 0, 0, 0, 0, 0, 0, 0, false),
    (4, -1, -1, -1, -1, -0.25, '-0.0', -0.01, -1, -0.5, NULL),
    (5, 1, 256, 65536, 4294967296, 0.5, '1e-300', 9999999999999999.99, '18446744073709551616', 0.5, true),
    (6, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
    (7, 1, 255, 65535, 9007199254740993, 3, 'infinity', 0.05, '9223372036854775808', 2.5, true);

CREATE TABLE days (id integer, dt date, ts timestamp);
INSERT INTO days VALUES
    (1, '1970-01-01', '1970-01-01 00:00:00'), (2, '1969-12-31', '1969-12-31 23:59:59.999'),
    (3, '2000-02-29', '2000-02-29 12:30:45.123'), (4, '1900-02-28', '1900-03-01 00:00:00'),
    (5, '2023-01-31', '2023-01-31 23:59:59'), (6, '2024-12-30', '2024-12-31 06:00:00'),
    (7, '2021-01-03', '2021-01-03 00:00:00'), (8, NULL, NULL), (9, '2000-02-29', NULL),
    (10, '9990-12-31', '2300-01-01 01:02:03'), (11, '1600-03-01', '1600-03-01 18:00:00');

CREATE TABLE words (id integer, s varchar);
INSERT INTO words VALUES
    (1, ''), (2, ' '), (3, 'a'), (4, 'a '), (5, 'A'), (6, 'abc'), (7, 'abcabc'), (8, NULL), (9, '100%'),
    (10, 'a_c'), (11, 'héllo wörld'), (12, '日本語'), (13, '🐟 shoal'), (14, 'it''s'), (15, '  padded  '),
    (16, 'a long shared prefix, then x'), (17, 'a long shared prefix, then y'), (18, 'two' || chr(10) || 'lines'),
    (19, 'abc'), (20, repeat('ab', 3000)), (21, '42'), (22, 'a.c');

-- Several row groups and many batches. late is all NULL in the first row group,
-- and grows widens from one byte to eight along the way.
CREATE TABLE big AS
SELECT
    i AS id,
    nullif(i * 7919 % 1009, 0)::integer AS k,
    nullif(i * i % 100003 * 92233720368, 0) AS sparse,
    CASE WHEN i % 11 > 0 THEN chr((97 + i % 7)::integer) END AS g,
    'name ' || i * 31 % 50021 AS s,
    CASE WHEN i % 13 > 0 THEN ((i * 37 % 20001 - 10000) * 0.01)::decimal(7, 2) END AS d,
    DATE '1995-01-01' + (i / 100)::integer AS dt,
    CASE WHEN i >= 130000 THEN i % 5 END AS late,
    CASE WHEN i < 122880 THEN i % 100 ELSE i * i * i END AS grows
FROM range(300000) t(i);
