-- A job runs until it is dropped, and any continuous query is a job.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (n INT);
CREATE STREAM copies (n INT);
SELECT n FROM copies;
CREATE JOB copier AS INSERT INTO copies SELECT n FROM s;
CREATE JOB IF NOT EXISTS copier AS INSERT INTO copies SELECT -n FROM s;
SHOW JOBS;
--> {"name": "copier"}
--> {"name": "query_1"}
INSERT INTO s VALUES (1);
--> {"n": 1}
DROP JOB copier;
DROP JOB IF EXISTS copier;
INSERT INTO s VALUES (2);
DROP JOB query_1;
INSERT INTO copies VALUES (3);
DROP JOB copier;
--> error: job "copier" does not exist
