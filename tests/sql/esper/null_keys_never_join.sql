-- Null keys never match.
-- source: Weir's specification, derived
SET dialect = 'esper';
CREATE STREAM A (k INT, v INT);
CREATE STREAM B (k INT, v INT);
select a.v as a, b.v as b from A#keepall a left outer join B#keepall b on a.k = b.k;
INSERT INTO B VALUES (NULL, 1);
INSERT INTO A VALUES (NULL, 2);
--> {"a": 2, "b": null}
