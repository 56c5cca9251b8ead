SELECT * FROM words
SELECT id, length(s), upper(s), lower(s), reverse(s) FROM words
SELECT id, substr(s, 2), substr(s, 1, 2), substring(s FROM 3 FOR 2), substr(s, 99, 1) FROM words
SELECT id, substr(s, -2) FROM words WHERE length(s) >= 2
SELECT id, trim(s), ltrim(s), rtrim(s) FROM words
SELECT id, s || '|' || s, s || NULL FROM words
SELECT id, concat(s, '-', 'x') FROM words WHERE s IS NOT NULL
SELECT id, replace(s, 'ab', 'x'), strpos(s, 'l'), position('c' IN s), starts_with(s, 'a') FROM words
SELECT id, lpad(s, 5, '*'), rpad(s, 5, 'xy') FROM words
SELECT id, s LIKE 'a%', s LIKE '%c', s LIKE '%b%', s LIKE 'abc', s LIKE '', s LIKE '%' FROM words
SELECT id, s LIKE '_', s LIKE '___', s LIKE 'a_c', s LIKE 'h_llo%', s LIKE 'two_lines', s LIKE 'a.c' FROM words
SELECT id, s LIKE 'a%c%c', s LIKE '%ab%ab%', s LIKE 'abc%abc', s LIKE 'abc%bc', s NOT LIKE '%a%' FROM words
SELECT id, s LIKE '%!%' ESCAPE '!', s LIKE 'a!_c' ESCAPE '!', s ILIKE 'A%' FROM words
SELECT a.id, b.id FROM words a JOIN words b ON a.s LIKE b.s WHERE b.id <> 20
SELECT id FROM words WHERE s LIKE 'a %'
SELECT id FROM words WHERE s = 'a'
SELECT id FROM words WHERE s > 'z'
SELECT id FROM words WHERE s IN ('', 'abc', '日本語', 'it''s')
SELECT id FROM words WHERE s BETWEEN 'a' AND 'a long shared prefix, then x'
SELECT id FROM words WHERE coalesce(s, 'a') = 'a'
SELECT id, TRY_CAST(s AS integer), nullif(s, '') FROM words
SELECT "ID", W.S FROM Words AS w WHERE Id::varchar = '11'
