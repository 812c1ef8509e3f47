-- DISTINCT and FILTER hold while the set of values grows.
SELECT COUNT(DISTINCT v % 30000) AS n, COUNT(DISTINCT 'a rather long prefix ' || (v % 777)) AS texts,
       SUM(DISTINCT v % 101) FILTER (WHERE v % 101 > 98) AS s
FROM generate_series(1, 70000);
--> {"n": 30000, "texts": 777, "s": 199}
