-- NOT IN probes its subquery three times, so nesting it soon meets the limit on a query's size.
-- source: Weir's specification, derived
CREATE VIEW one AS SELECT 1 AS v;
CREATE VIEW a AS SELECT v FROM one WHERE 2 NOT IN (SELECT v FROM one WHERE 2 NOT IN (SELECT v FROM one WHERE 2 NOT IN (SELECT v FROM one)));
CREATE VIEW b AS SELECT v FROM one WHERE 2 NOT IN (SELECT v FROM one WHERE 2 NOT IN (SELECT v FROM one WHERE 2 NOT IN (SELECT v FROM a)));
SELECT v FROM a;
--> {"v": 1}
SELECT v FROM one WHERE 2 NOT IN (SELECT v FROM one WHERE 2 NOT IN (SELECT v FROM one WHERE 2 NOT IN (SELECT v FROM b)));
--> error: limit 100000 operators
