-- Ranges take their ends in either order, and are false of a null value even when negated.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (x INT, high INT);
select x in [1:high) as a, x in (1:high] as b, x in [high:1] as c, x not in (1:high) as d,
       x not between high and 1 as e, not (x between 1 and high) as f, x not in (1, high) as g from T;
INSERT INTO T VALUES (1, 5);
--> {"a": true, "b": false, "c": true, "d": true, "e": false, "f": false, "g": false}
INSERT INTO T VALUES (5, 5);
--> {"a": false, "b": true, "c": true, "d": true, "e": false, "f": false, "g": false}
INSERT INTO T VALUES (3, 5);
--> {"a": true, "b": true, "c": true, "d": false, "e": false, "f": false, "g": true}
INSERT INTO T VALUES (7, 5);
--> {"a": false, "b": false, "c": false, "d": true, "e": true, "f": true, "g": true}
INSERT INTO T VALUES (NULL, 5);
--> {"a": false, "b": false, "c": false, "d": false, "e": false, "f": true, "g": null}
INSERT INTO T VALUES (0, NULL);
--> {"a": false, "b": false, "c": false, "d": true, "e": true, "f": true, "g": null}
