-- PERCENTILE_CONT goes between two values, and PERCENTILE_DISC picks one.
-- source: Weir's specification, derived
CREATE VIEW v (x) AS VALUES (40), (10), (NULL), (30), (20);
SELECT MEDIAN(x) AS m, PERCENTILE_CONT(x, 0.9) AS c, PERCENTILE_DISC(x, 0.5) AS d FROM v;
--> {"m": 25.0, "c": 37.0, "d": 20}
SELECT QUANTILE_DISC(x, 0) AS m, PERCENTILE(x, 1) AS c, QUANTILE_CONT(x, 25e-2) AS d FROM v;
--> {"m": 10, "c": 40.0, "d": 17.5}
SELECT MEDIAN(x) AS m, APPROX_PERCENTILE(x, 0.5) AS c, APPROX_COUNT_DISTINCT(x) AS d FROM v WHERE x < 0;
--> {"m": null, "c": null, "d": 0}
