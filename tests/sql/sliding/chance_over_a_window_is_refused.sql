-- A retraction would not get the answer that its row got.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (v INT);
SELECT NOW() AS seen, v FROM s [ROWS 2];
SELECT v FROM s [ROWS 2] WHERE RAND() < 0.5 EMIT INSERTS;
SELECT SUM(v) FROM s [ROWS 2] WHERE RAND() < 0.5;
--> error: by the clock or by chance
