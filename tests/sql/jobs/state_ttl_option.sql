-- With 'stateTtl' a job forgets a key that no row has touched for that long.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (k VARCHAR);
CREATE TABLE t (k VARCHAR PRIMARY KEY, c BIGINT);
CREATE JOB j OPTIONS ('stateTtl' = '1s') AS SINK INTO t SELECT k, COUNT(*) FROM s GROUP BY k;
INSERT INTO s VALUES ('a'), ('a');
ADVANCE CLOCK TO 1000;
INSERT INTO s VALUES ('a');
SELECT c FROM t;
--> {"c": 1}
SELECT keys_expired FROM sys.jobs;
--> {"keys_expired": 1}
