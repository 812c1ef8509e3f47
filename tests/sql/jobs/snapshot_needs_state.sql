-- A guarantee is accepted, but a snapshot to start from is refused without a state folder.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (n INT);
CREATE STREAM copies (n INT);
CREATE JOB j OPTIONS ('processingGuarantee' = 'exactlyOnce') AS INSERT INTO copies SELECT n FROM s;
CREATE JOB k OPTIONS ('initialSnapshotName' = 'monday') AS INSERT INTO copies SELECT n FROM s;
--> error: 'initialSnapshotName' = 'monday' is not supported
