-- A string literal takes the type of what it is compared or mixed with.
-- source: Weir's specification, derived
SELECT n = '5' AS number_same, t > '2024-03-05 09:59' AS later,
       d BETWEEN '2024-03-01' AND '2024-03-31' AS ranged, n IN ('4', '5') AS listed,
       CASE WHEN n > 9 THEN n ELSE '7' END AS chosen, YEAR('2023-12-31') AS year_of,
       d < t AS date_first
FROM (VALUES (5, TIMESTAMP '2024-03-05 10:00:00', DATE '2024-03-05')) AS t(n, t, d);
--> {"number_same": true, "later": true, "ranged": true, "listed": true, "chosen": 7, "year_of": 2023, "date_first": true}
