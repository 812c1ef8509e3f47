-- Replacing a materialized view replaces its job.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (n INT);
CREATE MATERIALIZED VIEW v AS SELECT n FROM s;
INSERT INTO s VALUES (1);
CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT -n AS n FROM s;
INSERT INTO s VALUES (2);
SELECT * FROM v;
--> {"n": -2}
SHOW JOBS;
--> {"name": "v"}
