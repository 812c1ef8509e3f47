-- A job may probe the table that it writes, and each event sees what the last one wrote.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (k VARCHAR, n BIGINT);
CREATE TABLE totals (k VARCHAR, n BIGINT, PRIMARY KEY (k));
SINK INTO totals SELECT s.k, s.n + COALESCE(t.n, 0) FROM s LEFT JOIN totals t ON s.k = t.k;
INSERT INTO s VALUES ('a', 1), ('b', 2), ('a', 4), ('a', 8);
SELECT * FROM totals;
--> {"k": "a", "n": 13}
--> {"k": "b", "n": 2}
