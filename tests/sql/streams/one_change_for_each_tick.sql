-- An aggregate that one event reaches twice changes once, as does one that sees a pair of changes.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (n INT);
SELECT COUNT(*) AS twice FROM (SELECT n FROM s UNION ALL SELECT n FROM s) EMIT INSERTS;
SELECT SUM(c) AS stacked FROM (SELECT n, COUNT(*) AS c FROM s GROUP BY n) EMIT INSERTS;
INSERT INTO s VALUES (7), (7);
--> {"twice": 2}
--> {"stacked": 1}
--> {"twice": 4}
--> {"stacked": 2}
