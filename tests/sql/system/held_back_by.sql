-- sys.operators names the input that holds a watermark back.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM a (ts TIMESTAMP, WATERMARK FOR ts AS ts);
CREATE STREAM b (ts TIMESTAMP, WATERMARK FOR ts AS ts);
CREATE VIEW both_streams AS SELECT ts FROM a UNION ALL SELECT ts FROM b;
CREATE VIEW why AS SELECT watermark, held_back_by FROM sys.operators WHERE operator = 'union all';
SELECT COUNT(*) AS c FROM TUMBLE(both_streams, ts, INTERVAL '1' DAY) GROUP BY window_end;
INSERT INTO a VALUES ('2024-03-05 10:00:00');
SELECT * FROM why;
--> {"watermark": null, "held_back_by": "input 2: b"}
INSERT INTO b VALUES ('2024-03-05 11:00:00');
SELECT * FROM why;
--> {"watermark": "2024-03-05 10:00:00", "held_back_by": "input 1: a"}
