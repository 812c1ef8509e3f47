-- A subquery with LIMIT sees its table as it stands at each event, and may stand in ON.
-- source: Weir's specification, derived
CREATE TABLE t (id INT);
CREATE STREAM s (n INT);
SELECT n FROM s JOIN (VALUES (1), (2)) AS v(id) ON n = id AND n IN (SELECT id FROM t LIMIT 1);
INSERT INTO t VALUES (1), (2);
INSERT INTO s VALUES (1), (2);
--> {"n": 1}
DELETE FROM t WHERE id = 1;
INSERT INTO s VALUES (1), (2);
--> {"n": 2}
