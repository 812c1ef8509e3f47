-- A sort with LIMIT gives the same rows after it has trimmed what it holds many times.
-- source: Weir's specification, derived
-- compare: ordered
SELECT v FROM generate_series(1, 20000) ORDER BY v % 5000 DESC LIMIT 3 OFFSET 2;
--> {"v": 14999}
--> {"v": 19999}
--> {"v": 4998}
