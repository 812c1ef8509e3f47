-- A filtered-out event still touches its group.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
select k, fmin(v, v > 1) as lo, max(v, filter: v < 3) as hi, count(*, v > 2) as n, avg(distinct v, v > 1) as mean, median(v, v > 0) as mid
  from T#length(3) group by k;
INSERT INTO T VALUES ('a', 1);
--> {"k": "a", "lo": null, "hi": 1, "n": 0, "mean": null, "mid": 1.0}
INSERT INTO T VALUES ('a', 2);
--> {"k": "a", "lo": 2, "hi": 2, "n": 0, "mean": 2.0, "mid": 1.5}
INSERT INTO T VALUES ('a', 2);
--> {"k": "a", "lo": 2, "hi": 2, "n": 0, "mean": 2.0, "mid": 2.0}
INSERT INTO T VALUES ('a', 5);
--> {"k": "a", "lo": 2, "hi": 2, "n": 1, "mean": 3.5, "mid": 2.0}
INSERT INTO T VALUES ('b', 0);
--> {"k": "b", "lo": null, "hi": 0, "n": 0, "mean": null, "mid": null}
--> {"k": "a", "lo": 2, "hi": 2, "n": 1, "mean": 3.5, "mid": 3.5}
