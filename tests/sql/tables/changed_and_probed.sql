-- An event that changes a table and probes it sees it as it was before.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (k VARCHAR, n INT);
CREATE TABLE latest (k VARCHAR PRIMARY KEY, n INT);
SINK INTO latest SELECT k, n FROM s;
SELECT s.n, latest.n AS previous FROM s LEFT JOIN latest ON s.k = latest.k;
INSERT INTO s VALUES ('a', 1), ('a', 2), ('a', 3);
--> {"n": 1, "previous": null}
--> {"n": 2, "previous": 1}
--> {"n": 3, "previous": 2}
