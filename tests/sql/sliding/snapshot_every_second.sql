-- A snapshot gives every group, changed or not.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (k VARCHAR, v INT);
SELECT k, MAX(v) AS top FROM s [ROWS 2] GROUP BY k EMIT SNAPSHOT EVERY 1 SECOND;
ADVANCE CLOCK TO 1500;
INSERT INTO s VALUES ('a', 9), ('b', 2), ('a', 3);
ADVANCE CLOCK TO 3000;
--> {"k": "b", "top": 2}
--> {"k": "a", "top": 3}
--> {"k": "b", "top": 2}
--> {"k": "a", "top": 3}
