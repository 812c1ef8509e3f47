-- Only a table can be updated.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (n INT);
UPDATE s SET n = 1;
--> error: "s" is a stream, not a table
