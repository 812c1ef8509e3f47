-- A window may have a million steps and no more.
-- source: Weir's specification, derived
SELECT COUNT(*) AS n FROM HOP((SELECT 0 AS t), t, 1, 1000) GROUP BY window_end LIMIT 1;
--> {"n": 1}
SELECT * FROM HOP((SELECT 0 AS t), t, 1, 1000001);
--> error: limit 1000000
