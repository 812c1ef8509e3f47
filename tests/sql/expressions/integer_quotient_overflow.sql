-- The least BIGINT has no quotient by -1.
-- source: Weir's specification, derived
SELECT n / -1
FROM (VALUES ((-9223372036854775807 - 1))) AS t(n);
--> error: BIGINT overflow in n / -1, where n is -9223372036854775808
