-- In a join, a subquery or a snapshot, prev reads the window as it stands when the row is computed.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
CREATE STREAM U (k VARCHAR, v INT);
select irstream u.v as v, prev(t.v) as p, prevcount(t.v) as n from T#length(2) t, U#lastevent u where t.k = u.k;
select irstream (select prevtail(v) from T#length(2) where k = 'c') as tail from U#lastevent;
select prev(0, v) as newest from T#length(2) output snapshot every 1 sec;
INSERT INTO T VALUES ('a', 1);
INSERT INTO T VALUES ('b', 2);
INSERT INTO T VALUES ('c', 3);
INSERT INTO U VALUES ('b', 7);
--> {"v": 7, "p": 2, "n": 2}
--> {"tail": 2}
INSERT INTO U VALUES ('x', 8);
--> {"$op": "-", "v": 7, "p": null, "n": null}
--> {"$op": "-", "tail": 2}
--> {"tail": 2}
ADVANCE CLOCK TO 1000;
--> {"newest": 3}
--> {"newest": 3}
