-- A timestamp gives its date or its time, and a date its midnight.
-- source: Weir's specification, derived
-- compare: ordered
SELECT CAST(t AS DATE) AS on_day, CAST(CAST(t AS TIME) AS VARCHAR) AS of_day,
       CAST(CAST(t AS DATE) AS TIMESTAMP) AS midnight
FROM (VALUES (TIMESTAMP '2024-03-05 10:00:01.5'), (TIMESTAMP '1969-12-31 23:00:00')) AS t(t);
--> {"on_day": "2024-03-05", "of_day": "10:00:01.5", "midnight": "2024-03-05 00:00:00"}
--> {"on_day": "1969-12-31", "of_day": "23:00:00", "midnight": "1969-12-31 00:00:00"}
