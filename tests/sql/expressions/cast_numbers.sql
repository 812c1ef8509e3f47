-- A cast to an integer goes toward zero, and one to fewer places half away from it.
-- source: Weir's specification, derived
-- compare: ordered
SELECT CAST(d AS INT) AS whole, CAST(d AS DECIMAL(3, 1)) AS one_place,
       CAST(d AS DECIMAL(30, 4)) AS wider, CAST(d AS DOUBLE) AS real_valued,
       CAST(x AS TINYINT) AS cut, CAST(x AS DECIMAL(4, 2)) AS as_printed
FROM (VALUES (2.55, 0.285e0), (-2.55, -7.9e0)) AS t(d, x);
--> {"whole": 2, "one_place": {"$exact": "2.6"}, "wider": {"$exact": "2.5500"}, "real_valued": 2.55, "cut": 0, "as_printed": {"$exact": "0.29"}}
--> {"whole": -2, "one_place": {"$exact": "-2.6"}, "wider": {"$exact": "-2.5500"}, "real_valued": -2.55, "cut": -7, "as_printed": {"$exact": "-7.90"}}
SELECT TRY_CAST(x AS BIGINT) AS whole, TRY_CAST(x AS DECIMAL(9, 2)) AS fixed
FROM (VALUES (1e30), (CAST('NaN' AS DOUBLE)), (1e-30)) AS t(x);
--> {"whole": null, "fixed": null}
--> {"whole": null, "fixed": null}
--> {"whole": 0, "fixed": {"$exact": "0.00"}}
