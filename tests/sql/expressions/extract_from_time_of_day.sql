-- A time of day has no date fields.
-- source: Weir's specification, derived
SELECT YEAR(t)
FROM (VALUES (TIME '10:00:00')) AS t(t);
--> error: TIME has no YEAR
