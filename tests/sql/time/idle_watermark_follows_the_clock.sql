-- After its idle timeout, a silent stream's watermark goes on at the pace of the clock.
-- source: Weir's specification, derived
CREATE STREAM s (ts TIMESTAMP, WATERMARK FOR ts AS ts) OPTIONS ('idleTimeout' = '2s');
SELECT window_end, COUNT(*) AS n FROM TUMBLE(s, ts, INTERVAL '10' SECOND) GROUP BY window_end;
INSERT INTO s VALUES ('2024-01-01 00:00:01');
ADVANCE CLOCK TO 8999;
ADVANCE CLOCK TO 9000;
--> {"window_end": "2024-01-01 00:00:10", "n": 1}
