-- RANGE CURRENT ROW holds the peers alone, whatever the type of the order.
-- source: Weir's specification, derived
-- compare: ordered
SELECT k, COUNT(*) OVER (ORDER BY k RANGE CURRENT ROW) AS peers
FROM (VALUES ('b'), ('a'), ('b')) AS v (k);
--> {"k": "a", "peers": 1}
--> {"k": "b", "peers": 2}
--> {"k": "b", "peers": 2}
