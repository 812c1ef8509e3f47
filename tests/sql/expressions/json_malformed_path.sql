-- A malformed path is refused.
-- source: Weir's specification, derived
SELECT JSON_VALUE(j, '$.a[')
FROM (VALUES ('{}')) AS t(j);
--> error: malformed JSON path
