-- A stream cannot be sorted by anything but its event time.
-- source: Weir's specification, derived
CREATE STREAM s (n INT);
SELECT n FROM s ORDER BY n;
--> error: cannot ORDER BY "n" in a continuous query
