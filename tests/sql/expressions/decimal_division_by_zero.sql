-- A decimal cannot be divided by zero either.
-- source: Weir's specification, derived
SELECT a % b
FROM (VALUES (1.5, 0.0)) AS t(a, b);
--> error: division by zero in a % b
