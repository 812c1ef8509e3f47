-- A double rounds as it prints, half away from zero.
-- source: Weir's specification, derived
-- compare: ordered
SELECT ROUND(x) AS nearest, ROUND(x, 2) AS hundredths, TRUNCATE(x, 2) AS cut,
       ROUND(x, -400) AS vanished, ROUND(x, 400) AS unchanged
FROM (VALUES (1.005e0), (-2.5e0), (0.29e0), (1e300)) AS t(x);
--> {"nearest": 1.0, "hundredths": 1.01, "cut": 1.0, "vanished": 0.0, "unchanged": 1.005}
--> {"nearest": -3.0, "hundredths": -2.5, "cut": -2.5, "vanished": 0.0, "unchanged": -2.5}
--> {"nearest": 0.0, "hundredths": 0.29, "cut": 0.29, "vanished": 0.0, "unchanged": 0.29}
--> {"nearest": 1e+300, "hundredths": 1e+300, "cut": 1e+300, "vanished": 0.0, "unchanged": 1e+300}
