-- NaN equals itself and is above every other double; the two zeros are equal.
-- source: Weir's specification, derived
-- compare: ordered
SELECT x = y AS eq, x <> y AS ne, x < y AS lt, x <= y AS le, x > y AS gt, x >= y AS ge,
       x IN (0, CAST('NaN' AS DOUBLE)) AS listed
FROM (VALUES (CAST('NaN' AS DOUBLE), CAST('NaN' AS DOUBLE)), (CAST('NaN' AS DOUBLE), 1e308),
             (1e0, CAST('NaN' AS DOUBLE)), (-0e0, 0e0)) AS t(x, y);
--> {"eq": true, "ne": false, "lt": false, "le": true, "gt": false, "ge": true, "listed": true}
--> {"eq": false, "ne": true, "lt": false, "le": false, "gt": true, "ge": true, "listed": true}
--> {"eq": false, "ne": true, "lt": true, "le": true, "gt": false, "ge": false, "listed": false}
--> {"eq": true, "ne": false, "lt": false, "le": true, "gt": false, "ge": true, "listed": true}
