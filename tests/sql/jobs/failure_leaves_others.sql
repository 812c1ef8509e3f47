-- A named job that fails stops alone, and cannot be resumed.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (n INT);
CREATE STREAM copies (n INT);
SELECT n FROM s;
CREATE JOB j OPTIONS ('suspendOnFailure' = 'false') AS INSERT INTO copies SELECT 6 / n FROM s;
INSERT INTO s VALUES (0), (1);
--> {"n": 0}
--> {"n": 1}
SELECT name, status FROM sys.jobs;
--> {"name": "query_1", "status": "RUNNING"}
--> {"name": "j", "status": "FAILED"}
ALTER JOB j RESUME;
--> error: job "j" has failed
