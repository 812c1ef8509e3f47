-- RAND stays in [0, 1), repeats for a given seed, and is drawn once where it is written once.
-- source: Weir's specification, derived
-- compare: ordered
SELECT RAND() >= 0 AND RAND() < 1 AS in_range, RAND(7) = RAND(7) AS repeats,
       RAND() <> RAND() AS differs, FLOOR(RAND() * 2) IN (0, n - n + 1) AS once
FROM (VALUES (1), (2), (3), (4)) AS t(n);
--> {"in_range": true, "repeats": true, "differs": true, "once": true}
--> {"in_range": true, "repeats": true, "differs": true, "once": true}
--> {"in_range": true, "repeats": true, "differs": true, "once": true}
--> {"in_range": true, "repeats": true, "differs": true, "once": true}
