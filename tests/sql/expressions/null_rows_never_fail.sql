-- What lies beneath a NULL raises no error.
-- source: Weir's specification, derived
-- compare: ordered
SELECT a / b AS quotient, a / (b * 1) % b AS chained
FROM (VALUES (NULL, 0), (6, NULL), (6, 3)) AS t(a, b);
--> {"quotient": null, "chained": null}
--> {"quotient": null, "chained": null}
--> {"quotient": 2, "chained": 2}
SELECT a + b + 1 + a AS total
FROM (VALUES (9223372036854775807, NULL), (1, 2)) AS t(a, b);
--> {"total": null}
--> {"total": 5}
