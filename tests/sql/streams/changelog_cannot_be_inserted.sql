-- A stream holds events, so it cannot take retractions.
-- source: Weir's specification, derived
CREATE STREAM s (n INT);
CREATE STREAM totals (n BIGINT);
INSERT INTO totals SELECT SUM(n) FROM s;
--> error: EMIT INSERTS
