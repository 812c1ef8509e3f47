-- CHANGE is exact, and starts from zero.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (k VARCHAR, v DECIMAL(6, 2));
SELECT k, CHANGE(SUM(v)) AS step FROM s [PARTITION BY k ROWS 2] GROUP BY k EMIT INSERTS;
INSERT INTO s VALUES ('a', 0.1), ('a', 0.2), ('b', 5), ('a', 0.05);
--> {"k": "a", "step": {"$exact": "0.10"}}
--> {"k": "a", "step": {"$exact": "0.20"}}
--> {"k": "b", "step": 5}
--> {"k": "a", "step": {"$exact": "-0.05"}}
