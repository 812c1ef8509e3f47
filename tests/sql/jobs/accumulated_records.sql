-- A job stops with the event that makes an operator hold too much, and can go on with a higher limit.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (n INT);
CREATE STREAM copies (n INT);
SELECT n FROM copies;
CREATE JOB j OPTIONS ('maxProcessorAccumulatedRecords' = '2') AS
INSERT INTO copies SELECT DISTINCT n FROM s;
INSERT INTO s VALUES (1), (2), (3), (4), (5);
--> {"n": 1}
--> {"n": 2}
--> {"n": 3}
ALTER JOB j OPTIONS ('maxProcessorAccumulatedRecords' = '10') RESUME;
--> {"n": 4}
--> {"n": 5}
