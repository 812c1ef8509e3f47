-- A pattern may not end with its escape.
-- source: Weir's specification, derived
SELECT s LIKE 'a!' ESCAPE '!'
FROM (VALUES ('a')) AS t(s);
--> error: ends with its escape
