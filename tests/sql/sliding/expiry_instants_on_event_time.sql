-- Each instant at which rows expire is a tick, and the end of the stream drains nothing.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (t BIGINT, WATERMARK FOR t AS t - 2);
SELECT COUNT(*) AS n FROM s [RANGE 5] EMIT INSERTS;
INSERT INTO s VALUES (2), (1);
INSERT INTO s VALUES (3);
--> {"n": 1}
INSERT INTO s VALUES (9);
--> {"n": 2}
--> {"n": 3}
--> {"n": 2}
--> {"n": 1}
INSERT INTO s VALUES (0);
CLOSE STREAM s;
--> {"n": 1}
