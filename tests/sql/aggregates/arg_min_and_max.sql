-- Of rows with the same key, the earliest wins.
SELECT ARG_MIN(k, v) AS least, ARG_MAX(k, v) AS greatest
FROM (VALUES ('n', NULL), ('z', 1), ('y', 5), ('a', 1), ('b', 5)) AS t (k, v);
--> {"least": "z", "greatest": "y"}
