-- A window on a subquery follows the source's event time, even if that is not selected.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (t BIGINT, v INT, WATERMARK FOR t AS t);
SELECT v FROM (SELECT v FROM s WHERE v > 0) [RANGE 5] EMIT DELETES;
INSERT INTO s VALUES (1, 1), (6, 0);
--> {"v": 1}
