-- Only an arrival of the same key moves a window that a column measures.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (k VARCHAR, km INT);
SELECT * FROM s [PARTITION BY k RANGE 10 ON km] EMIT DELETES;
INSERT INTO s VALUES ('a', 5), ('a', 1), ('b', 100), ('a', 14);
INSERT INTO s VALUES ('a', 15);
--> {"k": "a", "km": 5}
--> {"k": "a", "km": 1}
INSERT INTO s VALUES ('a', NULL);
--> error: NULL
