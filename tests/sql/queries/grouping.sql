-- GROUP BY takes expressions and aliases, where an input column wins; HAVING may use an alias.
-- source: Weir's specification, derived
SELECT v % 2 + 1 AS bucket, COUNT(*) AS n FROM generate_series(1, 5) GROUP BY v % 2 HAVING n > 2;
--> {"bucket": 2, "n": 3}
SELECT v / 2 AS half, SUM(v) AS total FROM generate_series(2, 5) GROUP BY half;
--> {"half": 1, "total": 5}
--> {"half": 2, "total": 9}
SELECT v / 2 AS v, COUNT(*) AS n FROM generate_series(2, 3) GROUP BY v;
--> {"v": 1, "n": 1}
--> {"v": 1, "n": 1}
SELECT COUNT(*) AS n, MAX(v) AS most FROM generate_series(1, 0);
--> {"n": 0, "most": null}
SELECT v FROM generate_series(1, 3) WHERE SUM(v) > 1;
--> error: cannot be used in WHERE
