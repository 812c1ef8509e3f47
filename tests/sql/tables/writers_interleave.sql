-- Two jobs write to one table event by event.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (n INT);
CREATE TABLE t (n INT);
INSERT INTO t SELECT n FROM s;
INSERT INTO t SELECT -n FROM s;
INSERT INTO s VALUES (1), (2);
SELECT LISTAGG(CAST(n AS VARCHAR)) AS ns FROM t;
--> {"ns": "1,-1,2,-2"}
