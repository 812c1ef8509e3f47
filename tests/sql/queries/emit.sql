-- EMIT chooses the changes of a finite query, one side of a changelog, or a stream's final result.
-- source: Weir's specification, derived
-- compare: ordered
SELECT COUNT(*) AS n FROM generate_series(1, 2) EMIT CHANGES;
--> {"n": 1}
--> {"$op": "-", "n": 1}
--> {"n": 2}
SELECT SUM(v) AS total FROM generate_series(1, 3) EMIT DELETES;
--> {"total": 1}
--> {"total": 3}
CREATE STREAM s (k VARCHAR);
SELECT k, COUNT(*) AS n FROM s GROUP BY k ORDER BY n DESC EMIT FINAL;
INSERT INTO s VALUES ('a'), ('b'), ('b');
CLOSE STREAM s;
--> {"k": "b", "n": 2}
--> {"k": "a", "n": 1}
