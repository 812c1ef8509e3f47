-- A decimal gains the places that keep it exact, and a time stays a time.
-- source: Weir's specification, derived
SELECT MEDIAN(x) AS m, PERCENTILE_CONT(x, 0.99) AS p FROM (VALUES (0.01), (0.02)) AS v (x);
--> {"m": {"$exact": "0.015"}, "p": {"$exact": "0.0199"}}
SELECT MEDIAN(x) AS m FROM (VALUES (12345678901234567890123), (12345678901234567890124)) AS v (x);
--> {"m": {"$exact": "12345678901234567890123.5"}}
SELECT MEDIAN(x) AS m
FROM (VALUES (TIMESTAMP '2024-01-01 00:00:00'), (TIMESTAMP '2024-01-01 00:00:01')) AS v (x);
--> {"m": "2024-01-01 00:00:00.5"}
