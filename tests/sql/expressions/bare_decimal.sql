-- Arithmetic on a bare DECIMAL prints without trailing zeros.
-- source: Weir's specification, derived
SELECT a + 0.50 AS total, a * a AS product, a * 2 AS doubled, a / 4 AS quotient,
       COALESCE(a, 1.000) AS chosen, ROUND(a, 3) AS rounded
FROM (VALUES (CAST(2.5 AS DECIMAL))) AS t(a);
--> {"total": {"$exact": "3"}, "product": {"$exact": "6.25"}, "doubled": {"$exact": "5"}, "quotient": {"$exact": "0.625"}, "chosen": {"$exact": "2.5"}, "rounded": {"$exact": "2.5"}}
