-- GEOMEAN, SUMSQ, SKEWNESS and KURTOSIS, which a large mean or a departed value cannot disturb.
-- source: Weir's specification, derived
SELECT GEOMEAN(x) AS g, SUMSQ(x) AS q, SKEWNESS(x) AS s, KURTOSIS(x) AS k
FROM (VALUES (2), (8), (NULL), (4), (16)) AS t (x);
--> {"g": 5.656854249492381, "q": 340, "s": 1.1376243669576886, "k": 0.7576559546313764}
SELECT SKEWNESS(x + 1e15) AS s, KURTOSIS(x + 1e15) AS k FROM (VALUES (2), (8), (4), (16)) AS t (x);
--> {"s": 1.1376243669576886, "k": 0.7576559546313764}
SELECT GEOMEAN(x) AS zero, GEOMEAN(x - 1) AS negative, SKEWNESS(x) AS few, SUMSQ(x * 0.1) AS exact
FROM (VALUES (0), (3)) AS t (x);
--> {"zero": 0.0, "negative": null, "few": null, "exact": {"$exact": "0.09"}}
SELECT SKEWNESS(x) AS s, KURTOSIS(x) AS k FROM (VALUES (1e-1), (1e-1), (1e-1), (1e-1), (1e-1)) AS t (x);
--> {"s": null, "k": null}
SELECT g, s, k FROM (
  SELECT n, GEOMEAN(x) OVER w AS g, SKEWNESS(x) OVER w AS s, KURTOSIS(x) OVER w AS k
  FROM (VALUES (1, 1e300), (2, -1e0), (3, 2e0), (4, 8e0), (5, 4e0), (6, 16e0)) AS t (n, x)
  WINDOW w AS (ORDER BY n ROWS 3 PRECEDING)) WHERE n = 6;
--> {"g": 5.656854249492381, "s": 1.1376243669576886, "k": 0.7576559546313764}
SELECT SUMSQ(DISTINCT x) FROM (VALUES (1)) AS t (x);
--> error: SUMSQ does not take DISTINCT
