-- A row at fault suspends a named job, which goes on with its state from the next row.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (n INT);
CREATE TABLE t (id INT PRIMARY KEY, total BIGINT);
CREATE JOB j AS SINK INTO t SELECT 1, SUM(6 / n) FROM s;
INSERT INTO s VALUES (1), (0), (2), (0), (3);
SELECT total FROM t;
--> {"total": 6}
SELECT status, rows_rejected, error LIKE 'event 2 of "s": division by zero%' AS says_why FROM sys.jobs;
--> {"status": "SUSPENDED", "rows_rejected": 2, "says_why": true}
ALTER JOB j RESUME;
SELECT total FROM t;
--> {"total": 11}
SELECT status, error FROM sys.jobs;
--> {"status": "RUNNING", "error": null}
