-- With no window, first and last are the ever forms, which skip nulls. A subquery keeps them.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
CREATE STREAM U (k VARCHAR, v INT);
select first(v) as a, last(v) as b from T;
select (select last(v) from T) as c from U;
INSERT INTO T VALUES ('a', NULL);
--> {"a": null, "b": null}
INSERT INTO T VALUES ('a', 1);
--> {"a": 1, "b": 1}
INSERT INTO T VALUES ('a', NULL);
--> {"a": 1, "b": 1}
INSERT INTO U VALUES ('a', 0);
--> {"c": null}
