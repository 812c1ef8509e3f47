-- IN is a chain of OR, whatever its candidates are.
-- source: Weir's specification, derived
-- compare: ordered
SELECT n IN (1, 2, 300000000000) AS constants, n NOT IN (1, NULL) AS with_null,
       n IN (2, m) AS with_column, n IN (1.0, 2.5, 5.4) AS fractions,
       n + 0 IN (2.5e0, 5e0) AS doubles
FROM (VALUES (1, 1), (2, NULL), (5, 7), (NULL, 1)) AS t(n, m);
--> {"constants": true, "with_null": false, "with_column": true, "fractions": true, "doubles": false}
--> {"constants": true, "with_null": null, "with_column": true, "fractions": false, "doubles": false}
--> {"constants": false, "with_null": null, "with_column": false, "fractions": false, "doubles": true}
--> {"constants": null, "with_null": null, "with_column": null, "fractions": null, "doubles": null}
SELECT s IN ('b', 'a', 'a text too long to be inline') AS listed
FROM (VALUES ('a'), ('a text too long to be inline'), ('a text too long to be in line'), (NULL)) AS t(s);
--> {"listed": true}
--> {"listed": true}
--> {"listed": false}
--> {"listed": null}
