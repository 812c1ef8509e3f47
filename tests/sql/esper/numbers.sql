-- Integers divide to doubles, casts truncate, and a decimal is the widest type.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (a INT, d DOUBLE, m DECIMAL(10, 2), s VARCHAR);
select a / 2 as half, a % -3 as rest, cast(d as int) as cut, cast(s, long) + 1 as parsed, cast(a, string) || s as joined,
       m * d as product, m + a as total, m / 4 as quarter, m > 1.2 as above, case when a > 0 then 1 else d end as mixed from T;
INSERT INTO T VALUES (-7, -2.5, 1.25, '41');
--> {"half": -3.5, "rest": -1, "cut": -2, "parsed": 42, "joined": "-741", "product": -3.125, "total": -5.75, "quarter": 0.3125, "above": true, "mixed": -2.5}
