-- sys.jobs counts the rows that a job has read, written and rejected.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (t BIGINT, WATERMARK FOR t AS t);
CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) AS c FROM TUMBLE(s, t, 10) GROUP BY window_end;
INSERT INTO s VALUES (1), (2), (11), (3);
SELECT name, status, target, rows_in, rows_out, rows_rejected FROM sys.jobs;
--> {"name": "v", "status": "RUNNING", "target": "v", "rows_in": 4, "rows_out": 1, "rows_rejected": 1}
