-- Many % in a pattern take no time to fail.
-- source: Weir's specification, derived
SELECT REPEAT('a', n) LIKE REPEAT('%a', 50) || '%b' AS matched
FROM (VALUES (2000)) AS t(n);
--> {"matched": false}
