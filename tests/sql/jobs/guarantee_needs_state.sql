-- A guarantee is refused without a state folder.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (n INT);
CREATE STREAM copies (n INT);
CREATE JOB j OPTIONS ('processingGuarantee' = 'exactlyOnce') AS INSERT INTO copies SELECT n FROM s;
--> error: 'processingGuarantee' = 'exactlyOnce' is not supported
