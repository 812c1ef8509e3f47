-- Each decimal operator has its own rule for the scale of its result.
-- source: Weir's specification, derived
-- compare: ordered
SELECT a + b AS total, a - 1 AS difference, a * b AS product, a / b AS quotient, a % b AS remainder,
       1 / b AS of_integer
FROM (VALUES (10.25, 0.300), (-0.05, 7.000)) AS t(a, b);
--> {"total": {"$exact": "10.550"}, "difference": {"$exact": "9.25"}, "product": {"$exact": "3.07500"}, "quotient": {"$exact": "34.166666666667"}, "remainder": {"$exact": "0.050"}, "of_integer": {"$exact": "3.333333333333"}}
--> {"total": {"$exact": "6.950"}, "difference": {"$exact": "-1.05"}, "product": {"$exact": "-0.35000"}, "quotient": {"$exact": "-0.007142857143"}, "remainder": {"$exact": "-0.050"}, "of_integer": {"$exact": "0.142857142857"}}
