-- Without WITH EMPTY GROUPS, an emptied group begins afresh.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (k VARCHAR, v INT);
SELECT k, MAX(v) EVER AS top FROM s [ROWS 1] GROUP BY k EMIT INSERTS;
INSERT INTO s VALUES ('a', 9), ('a', 1), ('b', 2), ('a', 3);
--> {"k": "a", "top": 9}
--> {"k": "b", "top": 2}
--> {"k": "a", "top": 3}
