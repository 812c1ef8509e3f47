-- FLOOR and CEIL move a time to the edge of a unit, and leave one that is on it.
-- source: Weir's specification, derived
-- compare: ordered
SELECT FLOOR(t TO MINUTE) AS minute_start, FLOOR(t TO WEEK) AS week_start,
       FLOOR(t TO QUARTER) AS quarter_start
FROM (VALUES (TIMESTAMP '2023-01-01 13:04:05.678901'), (TIMESTAMP '2024-12-30 00:00:00'),
             (TIMESTAMP '1969-12-31 23:59:59.5'), (TIMESTAMP '2000-02-29 12:00:00')) AS t(t);
--> {"minute_start": "2023-01-01 13:04:00", "week_start": "2022-12-26 00:00:00", "quarter_start": "2023-01-01 00:00:00"}
--> {"minute_start": "2024-12-30 00:00:00", "week_start": "2024-12-30 00:00:00", "quarter_start": "2024-10-01 00:00:00"}
--> {"minute_start": "1969-12-31 23:59:00", "week_start": "1969-12-29 00:00:00", "quarter_start": "1969-10-01 00:00:00"}
--> {"minute_start": "2000-02-29 12:00:00", "week_start": "2000-02-28 00:00:00", "quarter_start": "2000-01-01 00:00:00"}
SELECT CEIL(t TO DAY) AS day_end, CEIL(t TO YEAR) AS year_end
FROM (VALUES (TIMESTAMP '2023-01-01 13:04:05.678901'), (TIMESTAMP '2024-12-30 00:00:00'),
             (TIMESTAMP '1969-12-31 23:59:59.5'), (TIMESTAMP '2000-02-29 12:00:00')) AS t(t);
--> {"day_end": "2023-01-02 00:00:00", "year_end": "2024-01-01 00:00:00"}
--> {"day_end": "2024-12-30 00:00:00", "year_end": "2025-01-01 00:00:00"}
--> {"day_end": "1970-01-01 00:00:00", "year_end": "1970-01-01 00:00:00"}
--> {"day_end": "2000-03-01 00:00:00", "year_end": "2001-01-01 00:00:00"}
