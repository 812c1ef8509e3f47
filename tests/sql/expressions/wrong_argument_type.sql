-- A wrong argument type is refused with the function and the types.
-- source: Weir's specification, derived
SELECT UPPER(n)
FROM (VALUES (5)) AS t(n);
--> error: cannot apply UPPER to INT
