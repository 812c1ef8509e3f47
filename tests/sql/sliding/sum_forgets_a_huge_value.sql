-- A sliding sum of doubles recovers once a huge value, an infinity or a NaN has left.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM u (v DOUBLE);
SELECT SUM(v) AS total FROM u [ROWS 2] HAVING SUM(v) < 100 EMIT INSERTS;
INSERT INTO u VALUES (1e17), (1), (1);
--> {"total": 2}
INSERT INTO u VALUES (CAST('Infinity' AS DOUBLE)), (CAST('NaN' AS DOUBLE)), (0.25), (1e-300), (3);
--> {"total": 0.25}
--> {"total": 3}
