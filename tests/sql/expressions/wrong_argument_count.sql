-- A wrong number of arguments is refused.
-- source: Weir's specification, derived
SELECT LEFT(s)
FROM (VALUES ('a')) AS t(s);
--> error: LEFT takes 2 arguments, not 1
