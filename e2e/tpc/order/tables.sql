-- Payments in no order but that of id. An account has about a hundred, and the regions are skewed.
CREATE TABLE payments AS
SELECT i AS id,
    sparse(i, 0) AS token,
    below($rows / 100, i, 1) AS account,
    word(skewed(20, i, 2)) AS region,
    DATE '2020-01-01' + below(2000, i, 3) AS paid_on,
    if(below(50, i, 4) > 0, (skewed(10000000, i, 5) * 0.01)::decimal(9, 2), NULL) AS amount,
    sparse(i, 6) / 2 ** 63 AS risk,
    words(i, 7, ' ') AS payee,
    'https://pay.example.com/receipts/' || word(skewed(100, i, 10)) || '/' || lower(hex(bits(i, 11))) AS receipt
FROM range($rows) t(i);
