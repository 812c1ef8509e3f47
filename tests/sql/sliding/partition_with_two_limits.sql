-- A row leaves by count or by time, whichever comes first.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (k VARCHAR, v INT);
SELECT * FROM s [PARTITION BY k RANGE 5 SECONDS ROWS 2] EMIT DELETES;
INSERT INTO s VALUES ('a', 1), (NULL, 2), ('a', 3);
ADVANCE CLOCK TO 1000;
INSERT INTO s VALUES ('a', 4);
--> {"k": "a", "v": 1}
ADVANCE CLOCK TO 6000;
--> {"k": null, "v": 2}
--> {"k": "a", "v": 3}
--> {"k": "a", "v": 4}
