-- A padded row is never withdrawn, and the last partner's leaving brings none.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM A (k INT);
CREATE STREAM B (k INT);
select irstream a.k as a, b.k as b from B#time(1 sec) b right outer join A#time(2 sec) a on a.k = b.k;
INSERT INTO A VALUES (1);
--> {"a": 1, "b": null}
INSERT INTO B VALUES (1);
--> {"a": 1, "b": 1}
INSERT INTO B VALUES (2);
ADVANCE CLOCK TO 1000;
--> {"$op": "-", "a": 1, "b": 1}
ADVANCE CLOCK TO 2000;
--> {"$op": "-", "a": 1, "b": null}
