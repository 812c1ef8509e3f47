-- MIN_BY and MAX_BY are other names for ARG_MIN and ARG_MAX.
-- source: Weir's specification, derived
SELECT MIN_BY(k, n) AS low, MAX_BY(k, n) AS high FROM (VALUES ('a', 2), ('b', 1), ('c', 3)) AS v (k, n);
--> {"low": "b", "high": "c"}
