-- TO_TIMESTAMP and TO_DATE read by a format, or else as CAST does.
-- source: Weir's specification, derived
-- compare: ordered
SELECT TO_TIMESTAMP(s, f) AS instant, TO_DATE(s, f) AS on_day
FROM (VALUES ('05/03/2024 10:20', 'dd/MM/yyyy HH:mm'), ('20240305102030.25', 'yyyyMMddHHmmss.SSS'),
             ('Tue 5 mar 24 12:30 AM', 'EEE d MMM yy hh:mm a'),
             ('2024-03-05 01:00 +02:00', 'yyyy-MM-dd HH:mm XXX')) AS t(s, f);
--> {"instant": "2024-03-05 10:20:00", "on_day": "2024-03-05"}
--> {"instant": "2024-03-05 10:20:30.25", "on_day": "2024-03-05"}
--> {"instant": "2024-03-05 00:30:00", "on_day": "2024-03-05"}
--> {"instant": "2024-03-04 23:00:00", "on_day": "2024-03-04"}
SELECT TO_TIMESTAMP('2024-03-05 10:00:00') AS instant, TO_DATE('2024-03-05') AS on_day;
--> {"instant": "2024-03-05 10:00:00", "on_day": "2024-03-05"}
