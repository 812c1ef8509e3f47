-- Events that arrive while a job is suspended are processed, in order, when it resumes.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (n INT);
CREATE STREAM copies (n INT);
SELECT n FROM copies;
CREATE JOB j AS INSERT INTO copies SELECT n FROM s UNION ALL SELECT -n FROM s;
ALTER JOB j SUSPEND;
INSERT INTO s VALUES (1), (2);
CLOSE STREAM s;
SELECT status, rows_held FROM sys.jobs WHERE name = 'j';
--> {"status": "SUSPENDED", "rows_held": 4}
ALTER JOB j RESUME;
--> {"n": 1}
--> {"n": -1}
--> {"n": 2}
--> {"n": -2}
SHOW JOBS;
--> {"name": "query_1"}
