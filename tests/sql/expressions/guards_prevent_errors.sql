-- AND, OR, CASE, IF, COALESCE and IN evaluate only the rows that need it.
-- source: Weir's specification, derived
-- compare: ordered
SELECT b <> 0 AND a / b > 1 AS conjunction, b = 0 OR a / b > 1 AS disjunction,
       CASE WHEN b = 0 THEN -1 WHEN a / b > 1 THEN a / b END AS searched,
       IF(b = 0, 0, a / b) AS chosen, COALESCE(b, 1 / 0) AS first_known, b IN (0, a / b) AS listed,
       b + 0 BETWEEN 1 AND a / b AS ranged
FROM (VALUES (6, 0), (6, 3), (6, 6), (NULL, 0)) AS t(a, b);
--> {"conjunction": false, "disjunction": true, "searched": -1, "chosen": 0, "first_known": 0, "listed": true, "ranged": false}
--> {"conjunction": true, "disjunction": true, "searched": 2, "chosen": 2, "first_known": 3, "listed": false, "ranged": false}
--> {"conjunction": false, "disjunction": false, "searched": null, "chosen": 1, "first_known": 6, "listed": false, "ranged": false}
--> {"conjunction": false, "disjunction": true, "searched": -1, "chosen": 0, "first_known": 0, "listed": true, "ranged": false}
SELECT CASE WHEN TRUE THEN 1 ELSE 1 / 0 END AS unreached;
--> {"unreached": 1}
