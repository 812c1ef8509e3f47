-- A query over a closed stream ends at once, and nothing more can be inserted.
-- source: Weir's specification, derived
CREATE STREAM s (n INT);
CLOSE STREAM s;
SELECT COUNT(*) AS n FROM s EMIT FINAL;
--> {"n": 0}
INSERT INTO s VALUES (1);
--> error: which is closed
