-- WITH EMPTY GROUPS reports zero, and EVER outlasts the window.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM beats (node VARCHAR);
SELECT node, COUNT(*) AS n, COUNT(*) EVER AS total FROM beats [RANGE 5 SECONDS]
GROUP BY node WITH EMPTY GROUPS EMIT INSERTS;
INSERT INTO beats VALUES ('a');
--> {"node": "a", "n": 1, "total": 1}
ADVANCE CLOCK TO 5000;
--> {"node": "a", "n": 0, "total": 1}
INSERT INTO beats VALUES ('a');
--> {"node": "a", "n": 1, "total": 2}
SELECT COUNT(*) AS overall FROM beats [ROWS 1] WITH EMPTY GROUPS;
--> {"overall": 0}
