-- Operators bind as EPL says.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (a INT, b INT, s VARCHAR);
select not a = b as negated, a < b = true as compared, s || 'x' like '%x' as joined, -a + b * 2 % 3 as sums,
       a = 1 or b = 0 and false as logic from T;
INSERT INTO T VALUES (1, 2, 's');
--> {"negated": true, "compared": true, "joined": true, "sums": 0, "logic": true}
