-- DATE_FORMAT takes Java's letters and quoted text.
-- source: Weir's specification, derived
-- compare: ordered
SELECT DATE_FORMAT(t, 'yyyy-MM-dd''T''HH:mm:ss.SSS') AS iso,
       DATE_FORMAT(t, 'EEE d MMM yy, h a') AS worded, DATE_FORMAT(t, 'EEEE MMMM') AS long_form
FROM (VALUES (TIMESTAMP '2023-01-01 13:04:05.678901'), (TIMESTAMP '2024-12-30 00:00:00')) AS t(t);
--> {"iso": "2023-01-01T13:04:05.678", "worded": "Sun 1 Jan 23, 1 PM", "long_form": "Sunday January"}
--> {"iso": "2024-12-30T00:00:00.000", "worded": "Mon 30 Dec 24, 12 AM", "long_form": "Monday December"}
