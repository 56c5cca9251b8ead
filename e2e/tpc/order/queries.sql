-- Each query sums up its rows, so that it times the ordering and not their transfer. A full sort keeps
-- its last rows by OFFSET: an engine may neither drop that sort nor make a top-N of it.

-- 1. A sort of 64-bit integers.
SELECT count(*), min(token), sum(token % 1000) FROM (SELECT token FROM payments ORDER BY token OFFSET $most) t;

-- 2. A sort by several columns, with NULLs.
SELECT count(*), sum(id), sum(amount)
FROM (SELECT id, amount FROM payments ORDER BY region, paid_on DESC, amount NULLS LAST, id OFFSET $most) t;

-- 3. A sort of short strings.
SELECT count(*), sum(id), min(payee) FROM (SELECT id, payee FROM payments ORDER BY payee, id OFFSET $most) t;

-- 4. A sort of strings with a long common prefix.
SELECT count(*), min(receipt) FROM (SELECT receipt FROM payments ORDER BY receipt OFFSET $most) t;

-- 5. A sort of wide rows, by a double.
SELECT sum(id), min(token), sum(account), min(region), min(paid_on), sum(amount), min(payee), min(receipt)
FROM (SELECT * FROM payments ORDER BY risk, id OFFSET $most) t;

-- 6. A small top-N of wide rows.
SELECT * FROM payments ORDER BY amount DESC NULLS LAST, id LIMIT 100;

-- 7. A large top-N, by a string.
SELECT count(*), sum(id), max(payee) FROM (SELECT id, payee FROM payments ORDER BY payee, id LIMIT 100000) t;

-- 8. Ranks in a few large partitions.
SELECT sum(place * (id % 7)), sum(dense * (id % 7))
FROM (SELECT id, rank() OVER w AS place, dense_rank() OVER w AS dense FROM payments WINDOW w AS (PARTITION BY region ORDER BY paid_on)) t;

-- 9. The top three of each of many partitions.
SELECT count(*), sum(id), sum(amount)
FROM (SELECT id, amount, row_number() OVER (PARTITION BY account ORDER BY amount DESC NULLS LAST, id) AS place FROM payments) t
WHERE place <= 3;

-- 10. Running sums.
SELECT sum(balance), max(balance)
FROM (SELECT sum(amount) OVER (PARTITION BY account ORDER BY paid_on, id ROWS UNBOUNDED PRECEDING) AS balance FROM payments) t;

-- 11. Sliding frames.
SELECT sum(total), sum(highest)
FROM (SELECT sum(amount) OVER w AS total, max(amount) OVER w AS highest FROM payments
    WINDOW w AS (PARTITION BY region ORDER BY paid_on, id ROWS BETWEEN 100 PRECEDING AND CURRENT ROW)) t;

-- 12. Neighbours, in one partition of all the rows.
SELECT sum(abs(amount - earlier)), count(CASE WHEN payee < later THEN 1 END)
FROM (SELECT amount, payee, lag(amount) OVER w AS earlier, lead(payee) OVER w AS later FROM payments WINDOW w AS (ORDER BY token)) t;
