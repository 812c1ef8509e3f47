-- HAVING and the select list may use a subquery, and so may an aggregate's argument.
-- source: Weir's specification, derived
CREATE VIEW t AS SELECT v, v % 2 AS odd FROM generate_series(1, 5);
SELECT odd, SUM(v - (SELECT MIN(v) FROM t)) AS above_least, COUNT(*) * 100 / (SELECT COUNT(*) FROM t) AS share
FROM t GROUP BY odd HAVING MAX(v) > (SELECT AVG(v) + 1 FROM t);
--> {"odd": 1, "above_least": 6, "share": 60}
