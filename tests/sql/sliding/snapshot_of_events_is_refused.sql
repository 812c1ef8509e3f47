-- Rows that never leave would fill every snapshot.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (v INT);
SELECT v FROM s EMIT SNAPSHOT EVERY 1 SECOND;
--> error: rows can leave
