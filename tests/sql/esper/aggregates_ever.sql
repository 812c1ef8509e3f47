-- The ever forms ignore departures, and first and last give nulls too.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (v INT);
select minever(v) as lo, maxever(v) as hi, firstever(v) as origin, lastever(v) as latest, first(v) as oldest, last(v) as newest
  from T#time(1 sec)#length(2);
INSERT INTO T VALUES (5);
--> {"lo": 5, "hi": 5, "origin": 5, "latest": 5, "oldest": 5, "newest": 5}
INSERT INTO T VALUES (NULL);
--> {"lo": 5, "hi": 5, "origin": 5, "latest": 5, "oldest": 5, "newest": null}
INSERT INTO T VALUES (1);
--> {"lo": 1, "hi": 5, "origin": 5, "latest": 1, "oldest": null, "newest": 1}
ADVANCE CLOCK TO 1000;
--> {"lo": 1, "hi": 5, "origin": 5, "latest": 1, "oldest": null, "newest": null}
