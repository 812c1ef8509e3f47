-- Words with a syntax of their own elsewhere still serve as names.
SELECT time, date day, TRIM(leading) AS trim, do.value AS count
FROM (VALUES (1, 2, 4, ' x')) AS do (time, date, value, leading);
--> {"time": 1, "day": 2, "trim": "x", "count": 4}
CREATE STREAM s (order INT);
--> error: put it in double quotes
