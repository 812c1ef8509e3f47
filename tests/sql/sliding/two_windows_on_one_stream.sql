-- One event is one change to all of a query's windows.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (t BIGINT, v INT, WATERMARK FOR t AS t);
SELECT SUM(v) AS total FROM (SELECT v FROM s [RANGE 3] UNION ALL SELECT v FROM s [RANGE 7]) EMIT INSERTS;
INSERT INTO s VALUES (1, 1), (2, 2), (9, 4);
--> {"total": 2}
--> {"total": 6}
--> {"total": 5}
--> {"total": 3}
--> {"total": 2}
--> {"total": 8}
