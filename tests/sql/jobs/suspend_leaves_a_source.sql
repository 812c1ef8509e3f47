-- A source that only a suspended job reads is not read.
-- source: Weir's specification, derived
-- compare: ordered
SELECT v FROM generate_stream(1) WHERE v > 0;
ADVANCE CLOCK TO 500;
ALTER JOB query_1 SUSPEND;
ADVANCE CLOCK TO 2500;
SELECT rows_held FROM sys.jobs;
--> {"rows_held": 0}
ALTER JOB query_1 RESUME;
ADVANCE CLOCK TO 2500;
--> {"v": 1}
--> {"v": 2}
