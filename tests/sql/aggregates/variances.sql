-- A large mean costs the variance no accuracy, and a sample needs two values.
SELECT VAR_SAMP(v) AS s, VAR_POP(v) AS p, STDDEV(v) AS d, VARIANCE(v) FILTER (WHERE v < 1000000005) AS one
FROM (VALUES (1000000004), (1000000007), (1000000013), (1000000016)) AS t (v);
--> {"s": 30.0, "p": 22.5, "d": 5.477225575051661, "one": null}
