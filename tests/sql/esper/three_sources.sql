-- Joins of three, inner and outer.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM A (k INT, v INT);
CREATE STREAM B (k INT, v INT);
CREATE STREAM C (k INT, v INT);
select a.v as a, b.v as b, c.v as c from A#keepall a, B#keepall b, C#keepall c where a.k = b.k and b.k = c.k;
select a.v as x, b.v as y, c.v as z from A#keepall a left outer join B#time(1 sec) b on a.k = b.k left outer join C#keepall c on a.k = c.k;
select a.v as p, c.v as q from A#keepall a, B b unidirectional, C#keepall c where a.k = b.k and c.k = b.k;
INSERT INTO A VALUES (1, 10);
--> {"x": 10, "y": null, "z": null}
INSERT INTO C VALUES (1, 30);
--> {"x": 10, "y": null, "z": 30}
INSERT INTO B VALUES (1, 20);
--> {"a": 10, "b": 20, "c": 30}
--> {"x": 10, "y": 20, "z": 30}
--> {"p": 10, "q": 30}
INSERT INTO C VALUES (1, 31);
--> {"a": 10, "b": 20, "c": 31}
--> {"x": 10, "y": 20, "z": 31}
ADVANCE CLOCK TO 1000;
INSERT INTO C VALUES (1, 32);
--> {"a": 10, "b": 20, "c": 32}
--> {"x": 10, "y": null, "z": 32}
