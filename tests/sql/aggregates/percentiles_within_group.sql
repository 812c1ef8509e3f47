-- The standard form takes its value from ORDER BY, in either direction.
-- source: Weir's specification, derived
CREATE VIEW v (x) AS VALUES (40), (10), (NULL), (30), (20);
SELECT PERCENTILE_CONT(0.9) WITHIN GROUP (ORDER BY x) AS up,
       PERCENTILE_CONT(0.9) WITHIN GROUP (ORDER BY x DESC) AS down,
       PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY x DESC) AS d
FROM v;
--> {"up": 37.0, "down": 13.0, "d": 30}
