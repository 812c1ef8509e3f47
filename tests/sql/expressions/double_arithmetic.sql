-- Doubles follow IEEE 754, so dividing by zero is no error.
-- source: Weir's specification, derived
-- compare: ordered
SELECT x + y AS total, x - y AS difference, x * 3 AS product, x / y AS quotient, x % y AS remainder,
       -x AS negated, x + 0.25 AS mixed
FROM (VALUES (7.5e0, 2e0), (-7.5e0, 2e0), (NULL, 1e0)) AS t(x, y);
--> {"total": 9.5, "difference": 5.5, "product": 22.5, "quotient": 3.75, "remainder": 1.5, "negated": -7.5, "mixed": 7.75}
--> {"total": -5.5, "difference": -9.5, "product": -22.5, "quotient": -3.75, "remainder": -1.5, "negated": 7.5, "mixed": -7.25}
--> {"total": null, "difference": null, "product": null, "quotient": null, "remainder": null, "negated": null, "mixed": null}
SELECT x / 0 > 1e308 AS is_infinite, x / 0 = CAST('NaN' AS DOUBLE) AS is_nan
FROM (VALUES (1e0), (0e0)) AS t(x);
--> {"is_infinite": true, "is_nan": false}
--> {"is_infinite": true, "is_nan": true}
