-- A table cannot be fed by its own changes.
-- source: Weir's specification, derived
-- compare: ordered
CREATE TABLE t (n INT);
SINK INTO t SELECT n + 1 FROM t EMIT CHANGES;
--> error: that is a cycle
