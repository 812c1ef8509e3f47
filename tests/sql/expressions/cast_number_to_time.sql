-- Numbers do not cast to times.
-- source: Weir's specification, derived
SELECT CAST(n AS TIMESTAMP)
FROM (VALUES (5)) AS t(n);
--> error: cannot cast INT to TIMESTAMP
