-- All that one event causes, in every query, is written before anything of the next.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (n INT);
SELECT n AS a FROM s;
SELECT SUM(n) AS b FROM s EMIT INSERTS;
SELECT n AS c FROM s WHERE n = 1 UNION ALL SELECT -n FROM s;
INSERT INTO s VALUES (1), (2);
--> {"a": 1}
--> {"b": 1}
--> {"c": 1}
--> {"c": -1}
--> {"a": 2}
--> {"b": 3}
--> {"c": -2}
