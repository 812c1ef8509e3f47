-- An integer rounds only to tens and beyond.
-- source: Weir's specification, derived
-- compare: ordered
SELECT ROUND(n, 2) AS same, ROUND(n, -2) AS hundreds, TRUNCATE(n, -2) AS cut,
       ROUND(n, -999) AS vanished, FLOOR(n) AS below
FROM (VALUES (1250), (-1249)) AS t(n);
--> {"same": 1250, "hundreds": 1300, "cut": 1200, "vanished": 0, "below": 1250.0}
--> {"same": -1249, "hundreds": -1200, "cut": -1200, "vanished": 0, "below": -1249.0}
