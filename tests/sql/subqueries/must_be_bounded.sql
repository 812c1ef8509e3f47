-- A subquery cannot read a stream.
-- source: Weir's specification, derived
CREATE STREAM s (n INT);
SELECT n FROM s WHERE n > (SELECT AVG(n) FROM s);
--> error: must be bounded
