-- The results of a conditional widen to one type; NULLIF keeps that of its first argument.
-- source: Weir's specification, derived
-- compare: ordered
SELECT COALESCE(d, n) AS first_known, IFNULL(d, 0.125) AS fallback,
       CASE n + 1 WHEN 2 THEN d ELSE 0 END AS simple, NULLIF(n, 2.0) AS kept,
       GREATEST(n, d, 0) AS most, LEAST(n, 1.5e0) AS fewest
FROM (VALUES (1, 2.50), (2, NULL)) AS t(n, d);
--> {"first_known": {"$exact": "2.50"}, "fallback": {"$exact": "2.500"}, "simple": {"$exact": "2.50"}, "kept": {"$exact": "1"}, "most": {"$exact": "2.50"}, "fewest": 1.0}
--> {"first_known": {"$exact": "2.00"}, "fallback": {"$exact": "0.125"}, "simple": {"$exact": "0.00"}, "kept": null, "most": null, "fewest": 1.5}
