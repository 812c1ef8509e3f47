-- An interval's length may be quoted, bare or signed, and has a fraction only in seconds.
SELECT TIMESTAMP '2024-01-31 00:00:00' + INTERVAL 1 MONTH + INTERVAL '-0.5' SECONDS + INTERVAL `2` DAY(3) AS t;
--> {"t": "2024-03-01 23:59:59.5"}
SELECT INTERVAL '1.5' HOUR;
--> error: Only SECOND may have a fraction
SELECT INTERVAL '9223372036854775807' DAY;
--> error: out of range
