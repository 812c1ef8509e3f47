-- A value that does not fit names its event and its column, and the rows before it stay.
-- source: Weir's specification, derived
CREATE STREAM s (a INT, b TINYINT);
SELECT a FROM s;
INSERT INTO s VALUES (1, 2);
--> {"a": 1}
INSERT INTO s VALUES (3, 400);
--> error: event 2 of "s": column "b": TINYINT overflow
