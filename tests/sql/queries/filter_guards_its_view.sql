-- A filter runs before a view's computed columns, and never overtakes the condition that guards it.
-- source: Weir's specification, derived
CREATE VIEW t AS SELECT a, b, a / b AS q, a + 0 AS c FROM (VALUES (6, 0), (6, 3)) AS v(a, b);
SELECT q FROM t WHERE b <> 0;
--> {"q": 2}
SELECT a FROM (SELECT a, b, b + 0 AS guard FROM t) WHERE guard > 0 AND a / b = 2;
--> {"a": 6}
