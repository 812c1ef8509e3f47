-- On finite input, ranks need no limit.
-- source: Weir's specification, derived
-- compare: ordered
SELECT t, RANK() OVER (ORDER BY t) AS gaps, DENSE_RANK() OVER (ORDER BY t) AS dense
FROM (VALUES (1, 1), (NULL, 2), (4, 4), (2, 8), (NULL, 16), (2, 32)) AS v (t, n);
--> {"t": null, "gaps": 1, "dense": 1}
--> {"t": null, "gaps": 1, "dense": 1}
--> {"t": 1, "gaps": 3, "dense": 2}
--> {"t": 2, "gaps": 4, "dense": 3}
--> {"t": 2, "gaps": 4, "dense": 3}
--> {"t": 4, "gaps": 6, "dense": 4}
