-- A job stops at each key that exists, and resumes after it.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (n INT);
CREATE TABLE t (n INT PRIMARY KEY);
SELECT n FROM t EMIT CHANGES;
CREATE JOB j AS INSERT INTO t SELECT n FROM s;
INSERT INTO s VALUES (1), (1), (2), (2), (3);
--> {"n": 1}
ALTER JOB j RESUME;
--> {"n": 2}
ALTER JOB j RESUME;
--> {"n": 3}
