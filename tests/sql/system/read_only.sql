-- The tables of the engine cannot be written.
-- source: Weir's specification, derived
-- compare: ordered
DELETE FROM sys.jobs;
--> error: cannot write to table "sys.jobs"
