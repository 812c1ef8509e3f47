-- A final Top-N gives partitions in order of their first rows, and rows by rank.
-- source: Weir's specification, derived
-- compare: ordered
SELECT k, n, rn
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY n DESC) AS rn FROM (VALUES ('b', 1), (NULL, 7), ('a', 2), ('b', 3), ('b', NULL), ('b', 2)) AS t (k, n))
WHERE rn <= 2;
--> {"k": "b", "n": 3, "rn": 1}
--> {"k": "b", "n": 2, "rn": 2}
--> {"k": null, "n": 7, "rn": 1}
--> {"k": "a", "n": 2, "rn": 1}
