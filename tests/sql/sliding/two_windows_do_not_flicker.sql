-- With several windows too, an expiry joins the event that makes it due.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (ts BIGINT, v INT, WATERMARK FOR ts AS ts);
SELECT SUM(v) AS total
FROM (SELECT v FROM s [RANGE 3] UNION ALL SELECT v FROM s [RANGE 7]) EMIT INSERTS;
INSERT INTO s VALUES (1, 1), (2, 2), (5, 4), (9, 8);
--> {"total": 2}
--> {"total": 6}
--> {"total": 5}
--> {"total": 11}
--> {"total": 6}
--> {"total": 20}
