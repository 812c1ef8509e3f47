-- A time past the year 9999 is an overflow.
-- source: Weir's specification, derived
SELECT t + INTERVAL '1' HOUR
FROM (VALUES (TIMESTAMP '9999-12-31 23:00:00')) AS t(t);
--> error: TIMESTAMP overflow
