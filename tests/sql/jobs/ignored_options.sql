-- The options that matter only to a cluster are accepted, and an unknown one is not.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (n INT);
CREATE STREAM copies (n INT);
CREATE JOB a OPTIONS ('processingGuarantee' = 'NONE', 'snapshotIntervalMillis' = '500',
    'autoScaling' = 'true', 'splitBrainProtectionEnabled' = 'false', 'metricsEnabled' = 'true',
    'storeMetricsAfterJobCompletion' = 'true', 'requireSnapshotBeforeProcessing' = 'false',)
AS INSERT INTO copies SELECT n FROM s;
CREATE JOB b OPTIONS ('timeoutMilis' = '1') AS INSERT INTO copies SELECT n FROM s;
--> error: option 'timeoutMilis' does not exist for a job
