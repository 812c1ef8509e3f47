-- A text result past the limit is an error that names the limit.
-- source: Weir's specification, derived
SELECT REPEAT('ab', n)
FROM (VALUES (9223372036854775807)) AS t(n);
--> error: 64 MiB
