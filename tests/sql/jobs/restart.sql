-- RESTART keeps the state of a job.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (n INT);
CREATE MATERIALIZED VIEW v AS SELECT SUM(n) AS total FROM s;
INSERT INTO s VALUES (1), (2);
ALTER JOB v RESTART;
INSERT INTO s VALUES (4);
SELECT * FROM v;
--> {"total": 7}
