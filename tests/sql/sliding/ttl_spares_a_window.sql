-- A group is not forgotten while its window holds its rows.
-- source: Weir's specification, derived
-- compare: ordered
SET state_ttl = '1s';
CREATE STREAM s (k VARCHAR, v INT);
SELECT SUM(v) AS total FROM s [PARTITION BY k ROWS 2] GROUP BY k EMIT INSERTS;
INSERT INTO s VALUES ('a', 1);
--> {"total": 1}
ADVANCE CLOCK TO 3000;
INSERT INTO s VALUES ('a', 2), ('a', 4);
--> {"total": 3}
--> {"total": 6}
