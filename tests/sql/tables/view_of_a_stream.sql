-- A materialized view is always current, and can be read as it stands or as changes.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (k VARCHAR, n INT);
CREATE MATERIALIZED VIEW v (k, total) AS SELECT k, SUM(n) FROM s GROUP BY k;
INSERT INTO s VALUES ('a', 1), ('b', 2), ('a', 3);
SELECT * FROM v ORDER BY k;
--> {"k": "a", "total": 4}
--> {"k": "b", "total": 2}
SELECT total FROM v WHERE k = 'b' EMIT CHANGES;
--> {"total": 2}
INSERT INTO s VALUES ('b', 5);
--> {"$op": "-", "total": 2}
--> {"total": 7}
