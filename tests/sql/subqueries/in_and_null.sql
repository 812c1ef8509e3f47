-- IN is NULL, not FALSE, where the operand or a candidate is NULL and nothing is equal.
-- source: Weir's specification, derived
CREATE VIEW t AS SELECT * FROM (VALUES (1), (2), (NULL)) AS v(x);
SELECT x, x IN (SELECT 1) AS plain, x IN (SELECT x FROM t WHERE x IS NULL OR x = 1) AS with_null,
       x NOT IN (SELECT x FROM t WHERE FALSE) AS not_in_none
FROM t;
--> {"x": 1, "plain": true, "with_null": true, "not_in_none": true}
--> {"x": 2, "plain": false, "with_null": null, "not_in_none": true}
--> {"x": null, "plain": null, "with_null": null, "not_in_none": true}
