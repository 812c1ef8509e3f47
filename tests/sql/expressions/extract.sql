-- EXTRACT gives every field; weeks are ISO weeks.
-- source: Weir's specification, derived
-- compare: ordered
SELECT EXTRACT(MILLENNIUM FROM t) AS f_millennium, EXTRACT(CENTURY FROM t) AS f_century,
       EXTRACT(DECADE FROM t) AS f_decade, EXTRACT(YEAR FROM t) AS f_year,
       EXTRACT(ISOYEAR FROM t) AS f_isoyear, EXTRACT(QUARTER FROM t) AS f_quarter
FROM (VALUES (TIMESTAMP '2023-01-01 13:04:05.678901'), (TIMESTAMP '2024-12-30 00:00:00'),
             (TIMESTAMP '1969-12-31 23:59:59.5'), (TIMESTAMP '2000-02-29 12:00:00')) AS t(t);
--> {"f_millennium": 3, "f_century": 21, "f_decade": 202, "f_year": 2023, "f_isoyear": 2022, "f_quarter": 1}
--> {"f_millennium": 3, "f_century": 21, "f_decade": 202, "f_year": 2024, "f_isoyear": 2025, "f_quarter": 4}
--> {"f_millennium": 2, "f_century": 20, "f_decade": 196, "f_year": 1969, "f_isoyear": 1970, "f_quarter": 4}
--> {"f_millennium": 2, "f_century": 20, "f_decade": 200, "f_year": 2000, "f_isoyear": 2000, "f_quarter": 1}
SELECT EXTRACT(MONTH FROM t) AS f_month, EXTRACT(WEEK FROM t) AS f_week,
       EXTRACT(DAY FROM t) AS f_day, EXTRACT(DOY FROM t) AS f_doy, EXTRACT(DOW FROM t) AS f_dow,
       EXTRACT(ISODOW FROM t) AS f_isodow, DAYOFWEEK(t) AS from_sunday
FROM (VALUES (TIMESTAMP '2023-01-01 13:04:05.678901'), (TIMESTAMP '2024-12-30 00:00:00'),
             (TIMESTAMP '1969-12-31 23:59:59.5'), (TIMESTAMP '2000-02-29 12:00:00')) AS t(t);
--> {"f_month": 1, "f_week": 52, "f_day": 1, "f_doy": 1, "f_dow": 0, "f_isodow": 7, "from_sunday": 1}
--> {"f_month": 12, "f_week": 1, "f_day": 30, "f_doy": 365, "f_dow": 1, "f_isodow": 1, "from_sunday": 2}
--> {"f_month": 12, "f_week": 1, "f_day": 31, "f_doy": 365, "f_dow": 3, "f_isodow": 3, "from_sunday": 4}
--> {"f_month": 2, "f_week": 9, "f_day": 29, "f_doy": 60, "f_dow": 2, "f_isodow": 2, "from_sunday": 3}
SELECT HOUR(t) AS hr, MINUTE(t) AS mi, SECOND(t) AS sec, EXTRACT(MILLISECOND FROM t) AS ms,
       EXTRACT(MICROSECOND FROM t) AS us, EXTRACT(EPOCH FROM t) AS unix
FROM (VALUES (TIMESTAMP '2023-01-01 13:04:05.678901'), (TIMESTAMP '2024-12-30 00:00:00'),
             (TIMESTAMP '1969-12-31 23:59:59.5'), (TIMESTAMP '2000-02-29 12:00:00')) AS t(t);
--> {"hr": 13, "mi": 4, "sec": 5, "ms": 678, "us": 678901, "unix": 1672578245}
--> {"hr": 0, "mi": 0, "sec": 0, "ms": 0, "us": 0, "unix": 1735516800}
--> {"hr": 23, "mi": 59, "sec": 59, "ms": 500, "us": 500000, "unix": -1}
--> {"hr": 12, "mi": 0, "sec": 0, "ms": 0, "us": 0, "unix": 951825600}
