-- A group beneath a snapshot is not forgotten, so it never shows twice.
-- source: Weir's specification, derived
-- compare: ordered
SET state_ttl = '1s';
CREATE STREAM s (k VARCHAR, v INT);
SELECT k, SUM(v) AS total FROM s GROUP BY k EMIT SNAPSHOT EVERY 2 SECONDS;
INSERT INTO s VALUES ('a', 1);
ADVANCE CLOCK TO 3000;
--> {"k": "a", "total": 1}
INSERT INTO s VALUES ('a', 4);
ADVANCE CLOCK TO 4000;
--> {"k": "a", "total": 5}
