-- A window over PROCTIME() closes when the clock reaches its end, with no further event.
-- source: Weir's specification, derived
CREATE STREAM s (n INT);
SELECT window_end, SUM(n) AS total
FROM TUMBLE((SELECT n, PROCTIME() AS seen FROM s), seen, INTERVAL '1' SECOND) GROUP BY window_end;
ADVANCE CLOCK TO 200;
INSERT INTO s VALUES (1), (2);
ADVANCE CLOCK TO 999;
ADVANCE CLOCK TO 1000;
--> {"window_end": "1970-01-01 00:00:01", "total": 3}
INSERT INTO s VALUES (4);
ADVANCE CLOCK TO 60000;
--> {"window_end": "1970-01-01 00:00:02", "total": 4}
ADVANCE CLOCK TO 5;
--> error: cannot set the clock back
