-- A decimal result of more than 38 digits is an error.
-- source: Weir's specification, derived
SELECT a + 1
FROM (VALUES (99999999999999999999999999999999999999)) AS t(a);
--> error: overflow in a + 1
