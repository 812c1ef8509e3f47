-- Numbers convert to times in a given unit or a guessed one, and back.
-- source: Weir's specification, derived
-- compare: ordered
SELECT TO_TIMESTAMP_TZ(n) AS guessed
FROM (VALUES (1700000000), (1700000000123), (1700000000123456), (1700000000123456789)) AS t(n);
--> {"guessed": "2023-11-14 22:13:20"}
--> {"guessed": "2023-11-14 22:13:20.123"}
--> {"guessed": "2023-11-14 22:13:20.123456"}
--> {"guessed": "2023-11-14 22:13:20.123456"}
SELECT TO_TIMESTAMP_LTZ(n, 0) AS seconds, TO_EPOCH_MILLIS(TO_TIMESTAMP_LTZ(n, 3)) AS millis,
       FROM_UNIXTIME(n, 'dd/MM HH') AS shown, UNIX_TIMESTAMP(FROM_UNIXTIME(n)) AS back
FROM (VALUES (86400), (-1)) AS t(n);
--> {"seconds": "1970-01-02 00:00:00", "millis": 86400, "shown": "02/01 00", "back": 86400}
--> {"seconds": "1969-12-31 23:59:59", "millis": -1, "shown": "31/12 23", "back": -1}
