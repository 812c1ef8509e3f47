-- ORDER BY takes positions, aliases and hidden expressions; NULL sorts lowest; ties keep their order.
-- source: Weir's specification, derived
-- compare: ordered
CREATE VIEW t AS SELECT * FROM (VALUES ('a', 2), ('b', NULL), ('c', 1), ('d', 2)) AS v(k, n);
SELECT k FROM t ORDER BY n;
--> {"k": "b"}
--> {"k": "c"}
--> {"k": "a"}
--> {"k": "d"}
SELECT k, n AS m FROM t ORDER BY m DESC NULLS FIRST, 1 DESC LIMIT 2 OFFSET 1;
--> {"k": "d", "m": 2}
--> {"k": "a", "m": 2}
SELECT k, n AS m FROM t ORDER BY -m NULLS LAST LIMIT 1;
--> {"k": "a", "m": 2}
SELECT k FROM t LIMIT 0;
SELECT k FROM t OFFSET 3;
--> {"k": "d"}
