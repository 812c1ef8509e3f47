-- WITH names shadow one another, and may be used twice; a repeated output name gets a suffix.
-- source: Weir's specification, derived
WITH a(x) AS (SELECT v FROM generate_series(1, 2)), b AS (SELECT x * 10 AS x FROM a)
SELECT x, x, x + 1 FROM (SELECT * FROM a UNION ALL SELECT * FROM b) AS u WHERE u.x <> 2;
--> {"x": 1, "x0": 1, "EXPR$2": 2}
--> {"x": 10, "x0": 10, "EXPR$2": 11}
--> {"x": 20, "x0": 20, "EXPR$2": 21}
