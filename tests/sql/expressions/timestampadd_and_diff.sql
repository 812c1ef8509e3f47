-- A difference counts whole units, toward zero.
-- source: Weir's specification, derived
-- compare: ordered
SELECT TIMESTAMPDIFF(HOUR, a, b) AS hours, TIMESTAMPDIFF(WEEK, a, b) AS weeks,
       TIMESTAMPDIFF(MONTH, a, b) AS months, TIMESTAMPDIFF(YEAR, a, b) AS years,
       TIMESTAMPADD(QUARTER, 1, a) AS next_quarter, TIMESTAMPADD(SECOND, -5, a) AS earlier
FROM (VALUES (TIMESTAMP '2024-01-31 12:00:00', TIMESTAMP '2024-03-31 11:00:00'),
             (TIMESTAMP '2024-03-31 11:00:00', TIMESTAMP '2023-01-31 12:00:00')) AS t(a, b);
--> {"hours": 1439, "weeks": 8, "months": 1, "years": 0, "next_quarter": "2024-04-30 12:00:00", "earlier": "2024-01-31 11:59:55"}
--> {"hours": -10199, "weeks": -60, "months": -13, "years": -1, "next_quarter": "2024-06-30 11:00:00", "earlier": "2024-03-31 10:59:55"}
