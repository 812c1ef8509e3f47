-- Only SINK INTO can write a changelog.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (n INT);
CREATE TABLE t (c BIGINT);
INSERT INTO t SELECT COUNT(*) FROM s;
--> error: cannot take a changelog
