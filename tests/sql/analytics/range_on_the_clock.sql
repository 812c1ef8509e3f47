-- On processing time, rows leave when the clock has moved past their arrival.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (n INT);
SELECT n, SUM(n) OVER (ORDER BY pt RANGE INTERVAL '1' SECOND PRECEDING) AS total
FROM (SELECT n, PROCTIME() AS pt FROM s);
INSERT INTO s VALUES (1), (2);
ADVANCE CLOCK TO 1001;
--> {"n": 1, "total": 3}
--> {"n": 2, "total": 3}
INSERT INTO s VALUES (4);
ADVANCE CLOCK TO 1002;
--> {"n": 4, "total": 4}
