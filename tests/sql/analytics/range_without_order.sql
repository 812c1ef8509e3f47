-- With no ORDER BY, the frame is the whole partition.
-- source: Weir's specification, derived
-- compare: ordered
SELECT n, SUM(n) OVER (PARTITION BY t) AS total
FROM (VALUES (1, 1), (NULL, 2), (4, 4), (2, 8), (NULL, 16), (2, 32)) AS v (t, n);
--> {"n": 1, "total": 1}
--> {"n": 2, "total": 18}
--> {"n": 4, "total": 4}
--> {"n": 8, "total": 40}
--> {"n": 16, "total": 18}
--> {"n": 32, "total": 40}
