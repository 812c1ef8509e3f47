-- With no pair there is a row only if the join is outer.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM A (k INT);
CREATE STREAM B (k INT);
select count(b.k) as inner_count from A a unidirectional join B#keepall b on a.k = b.k;
select count(b.k) as outer_count from B#keepall b right outer join A a unidirectional on a.k = b.k;
INSERT INTO B VALUES (1);
INSERT INTO B VALUES (1);
INSERT INTO A VALUES (1);
--> {"inner_count": 2}
--> {"outer_count": 2}
INSERT INTO A VALUES (2);
--> {"outer_count": 0}
INSERT INTO A VALUES (1);
--> {"inner_count": 2}
--> {"outer_count": 2}
