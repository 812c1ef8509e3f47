-- A descending RANGE frame reaches up, and NULLs are only in the frames of one another.
-- source: Weir's specification, derived
-- compare: ordered
SELECT t, SUM(n) OVER (ORDER BY t DESC RANGE 2 PRECEDING) AS total
FROM (VALUES (1, 1), (NULL, 2), (4, 4), (2, 8), (NULL, 16), (2, 32)) AS v (t, n);
--> {"t": 4, "total": 4}
--> {"t": 2, "total": 44}
--> {"t": 2, "total": 44}
--> {"t": 1, "total": 41}
--> {"t": null, "total": 18}
--> {"t": null, "total": 18}
