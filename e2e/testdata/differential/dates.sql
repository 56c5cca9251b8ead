SELECT * FROM days
SELECT id, year(dt), quarter(dt), month(dt), day(dt), week(dt) FROM days
SELECT id, extract(YEAR FROM ts), extract(MONTH FROM ts), extract(DAY FROM ts), extract(DOY FROM dt) FROM days
SELECT id, hour(ts), minute(ts), second(ts) FROM days
SELECT id, dt + 1, dt - 366, dt + id FROM days
SELECT id, CAST(dt + INTERVAL '90' DAY AS date), CAST(dt - INTERVAL '1' DAY AS date) FROM days
SELECT id, CAST(dt + INTERVAL '1' MONTH AS date), CAST(dt - INTERVAL '13' MONTH AS date), CAST(dt + INTERVAL '1' YEAR AS date) FROM days
SELECT id, ts + INTERVAL '1' SECOND, ts - INTERVAL '25' HOUR, ts + INTERVAL '1' MONTH FROM days
SELECT id, CAST(date_trunc('month', dt) AS date), CAST(date_trunc('quarter', dt) AS date), CAST(date_trunc('week', dt) AS date) FROM days
SELECT id, date_trunc('hour', ts), date_trunc('day', ts), date_trunc('year', ts) FROM days
SELECT id, date_diff('day', DATE '2000-01-01', dt) FROM days
SELECT id, CAST(ts AS date), CAST(dt AS timestamp), CAST(dt AS varchar) FROM days
SELECT id, dt < ts, dt = ts FROM days
SELECT id FROM days WHERE dt BETWEEN '1969-12-31' AND '2000-02-29'
SELECT id FROM days WHERE dt IN (DATE '2000-02-29', DATE '1970-01-01')
SELECT id FROM days WHERE ts < DATE '1970-01-01'
SELECT id FROM days WHERE dt >= TIMESTAMP '2000-02-29 00:00:01'
SELECT id FROM days WHERE dt < DATE '2000-03-31' - INTERVAL '1' MONTH
SELECT id FROM days WHERE year(dt) = 2000 OR CAST(ts AS date) = DATE '1969-12-31'
SELECT min(dt), max(dt), min(ts), max(ts), count(DISTINCT dt) FROM days
SELECT TRY_CAST('2023-02-29' AS date), TRY_CAST('2024-02-29' AS date), CAST('2001-02-03 04:05:06.789' AS timestamp)
