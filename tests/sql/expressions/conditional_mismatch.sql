-- The results of a conditional need a common type.
-- source: Weir's specification, derived
SELECT COALESCE(n, s)
FROM (VALUES (1, 'a')) AS t(n, s);
--> error: cannot mix INT and VARCHAR in COALESCE
