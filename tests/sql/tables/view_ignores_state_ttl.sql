-- A materialized view keeps one row for a key, however long that has been untouched.
-- source: Weir's specification, derived
-- compare: ordered
SET state_ttl = '1s';
CREATE STREAM s (k VARCHAR);
CREATE MATERIALIZED VIEW counts AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;
INSERT INTO s VALUES ('a');
ADVANCE CLOCK TO 5000;
INSERT INTO s VALUES ('a');
SELECT * FROM counts;
--> {"k": "a", "n": 2}
