-- Seeded draws. A row number and a salt below 64 fix each value, whatever the threads do.
CREATE MACRO bits(n, salt) AS hash(n::bigint * 64 + salt);
CREATE MACRO sparse(n, salt) AS (bits(n, salt) >> 1)::bigint;
CREATE MACRO below(bound, n, salt) AS (sparse(n, salt) % bound)::integer;
-- The chance of k falls as 1/k.
CREATE MACRO skewed(bound, n, salt) AS floor(pow(bound + 1, (bits(n, salt) >> 11) / 2 ** 53))::integer - 1;
CREATE MACRO pick(choices, n, salt) AS choices[1 + skewed(len(choices), n, salt)];
CREATE MACRO word(k) AS
    ['ba', 'cor', 'del', 'fi', 'gan', 'hu', 'jo', 'kel', 'lum', 'mar', 'no', 'pra', 'qui', 'ros', 'tre', 'ver'][1 + k % 16]
    || ['ket', 'lin', 'mo', 'nder', 'pha', 'ri', 'sel', 'tion', 'va', 'x', 'dge', 'ble', 'cy', 'th', 'ze', 'wick'][1 + k / 16 % 16]
    || ['', 's', 'er', 'ing', 'ed', 'al', 'ist', 'ly'][1 + k / 256 % 8];
CREATE MACRO words(n, salt, gap) AS
    concat_ws(gap, word(skewed(2048, n, salt)), word(below(2048, n, salt + 1)), word(below(2048, n, salt + 2)));
