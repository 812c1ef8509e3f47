-- With only NULLs, a count is 0 and every other aggregate is NULL.
SELECT COUNT(*) AS n, COUNT(v) AS c, COUNT(DISTINCT v) AS d, SUM(v) AS s, AVG(v) AS a, MIN(v) AS m,
       LAST_VALUE(v) AS l, VAR_POP(v) AS p, LISTAGG(v) AS t, JSON_ARRAYAGG(v) AS j
FROM (VALUES (CAST(NULL AS INT))) AS t (v);
--> {"n": 1, "c": 0, "d": 0, "s": null, "a": null, "m": null, "l": null, "p": null, "t": null, "j": null}
