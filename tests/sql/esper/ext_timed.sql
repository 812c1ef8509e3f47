-- A late event enters, and waits for those ahead of it.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (ts BIGINT);
select irstream ts from T#ext_timed(ts, 10 sec);
INSERT INTO T VALUES (20000);
--> {"ts": 20000}
INSERT INTO T VALUES (5000);
--> {"ts": 5000}
ADVANCE CLOCK TO 60000;
INSERT INTO T VALUES (29999);
--> {"ts": 29999}
INSERT INTO T VALUES (30000);
--> {"$op": "-", "ts": 20000}
--> {"$op": "-", "ts": 5000}
--> {"ts": 30000}
