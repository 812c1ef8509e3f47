-- The least BIGINT has no negation.
-- source: Weir's specification, derived
SELECT -n
FROM (VALUES ((-9223372036854775807 - 1))) AS t(n);
--> error: overflow in -n
