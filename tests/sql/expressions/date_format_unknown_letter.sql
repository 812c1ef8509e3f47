-- A letter that is no field must be quoted.
-- source: Weir's specification, derived
SELECT DATE_FORMAT(t, 'yyyy-MM-ddTHH')
FROM (VALUES (TIMESTAMP '2023-01-01 13:04:05.678901')) AS t(t);
--> error: unknown letter T
