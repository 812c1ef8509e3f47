-- SUBSTRING refuses a negative length.
-- source: Weir's specification, derived
SELECT SUBSTRING('abc', 1, n)
FROM (VALUES (-1)) AS t(n);
--> error: negative length -1
