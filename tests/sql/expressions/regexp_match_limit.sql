-- A search that backtracks without end is stopped.
-- source: Weir's specification, derived
SELECT REGEXP(REPEAT('a', n) || '!', '^(a+)+$')
FROM (VALUES (60)) AS t(n);
--> error: match limit
