-- A row that WHERE hides still takes a place in the window.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (v INT);
SELECT SUM(v) AS total FROM s [ROWS 2] WHERE v > 0 EMIT INSERTS;
INSERT INTO s VALUES (1), (2), (-1);
--> {"total": 1}
--> {"total": 3}
--> {"total": 2}
