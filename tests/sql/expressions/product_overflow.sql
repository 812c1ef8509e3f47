-- An overflow names the expression and its operands.
-- source: Weir's specification, derived
SELECT a * b
FROM (VALUES (4294967296, 4294967296)) AS t(a, b);
--> error: overflow in a * b, where a is 4294967296 and b is 4294967296
