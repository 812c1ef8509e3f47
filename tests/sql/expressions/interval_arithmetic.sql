-- Intervals add to times and to each other, and adding months stops at the last day.
-- source: Weir's specification, derived
-- compare: ordered
SELECT t + INTERVAL '90' MINUTE AS later, INTERVAL '1' DAY + t AS commuted,
       t + INTERVAL '1' MONTH AS next_month, t - INTERVAL '1' YEAR AS last_year,
       t + n * INTERVAL '1' HOUR AS scaled,
       t + -(INTERVAL '1' HOUR - INTERVAL '1' MINUTE * n) AS summed,
       EXTRACT(EPOCH FROM t - TIMESTAMP '2024-02-01 00:00:00') AS elapsed
FROM (VALUES (TIMESTAMP '2024-01-31 23:00:00', 2), (TIMESTAMP '2024-02-29 00:00:00', -1)) AS t(t, n);
--> {"later": "2024-02-01 00:30:00", "commuted": "2024-02-01 23:00:00", "next_month": "2024-02-29 23:00:00", "last_year": "2023-01-31 23:00:00", "scaled": "2024-02-01 01:00:00", "summed": "2024-01-31 22:02:00", "elapsed": -3600}
--> {"later": "2024-02-29 01:30:00", "commuted": "2024-03-01 00:00:00", "next_month": "2024-03-29 00:00:00", "last_year": "2023-02-28 00:00:00", "scaled": "2024-02-28 23:00:00", "summed": "2024-02-28 22:59:00", "elapsed": 2419200}
SELECT CAST(d + INTERVAL '1' DAY AS VARCHAR) AS next_day,
       CAST(d + INTERVAL '12' HOUR AS VARCHAR) AS at_noon,
       CAST(t + INTERVAL '1' HOUR AS VARCHAR) AS wrapped
FROM (VALUES (DATE '2024-02-28', TIME '23:30:00')) AS t(d, t);
--> {"next_day": "2024-02-29", "at_noon": "2024-02-28 12:00:00", "wrapped": "00:30:00"}
