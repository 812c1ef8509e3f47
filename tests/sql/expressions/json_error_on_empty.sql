-- ERROR ON EMPTY fails a path that matches nothing.
-- source: Weir's specification, derived
SELECT JSON_VALUE(j, '$.n' ERROR ON EMPTY)
FROM (VALUES ('{}')) AS t(j);
--> error: has nothing at $.n
