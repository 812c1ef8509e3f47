-- A job is cancelled when its time is up on the engine's clock.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (n INT);
CREATE STREAM copies (n INT);
SELECT n FROM copies;
ADVANCE CLOCK TO 500;
CREATE JOB j OPTIONS ('timeoutMillis' = '1000') AS INSERT INTO copies SELECT n FROM s;
ADVANCE CLOCK TO 1499;
INSERT INTO s VALUES (1);
--> {"n": 1}
ADVANCE CLOCK TO 1500;
INSERT INTO s VALUES (2);
SHOW JOBS;
--> {"name": "query_1"}
