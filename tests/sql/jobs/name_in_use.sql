-- A name is free again when its job ends, and not before.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (n INT);
CREATE STREAM copies (n INT);
CREATE JOB j AS INSERT INTO copies VALUES (1);
CREATE JOB j AS INSERT INTO copies SELECT n FROM s;
CREATE JOB j AS INSERT INTO copies SELECT n FROM s;
--> error: job "j" already exists
