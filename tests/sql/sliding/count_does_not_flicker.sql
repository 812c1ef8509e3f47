-- On event time, an expiry joins the event that makes it due.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (ts TIMESTAMP, WATERMARK FOR ts AS ts);
SELECT COUNT(*) AS n FROM s [RANGE 5 SECONDS] EMIT INSERTS;
INSERT INTO s SELECT TO_TIMESTAMP_LTZ(v * 1000, 3) FROM generate_series(1, 20);
--> {"n": 1}
--> {"n": 2}
--> {"n": 3}
--> {"n": 4}
--> {"n": 5}
