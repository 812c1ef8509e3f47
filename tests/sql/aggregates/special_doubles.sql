-- NaN sorts last and equals itself, and the two zeros are one value.
SELECT MIN(v) AS least, MAX(v) AS greatest, COUNT(DISTINCT v) AS n
FROM (VALUES (SQRT(-1)), (0e0), (-0e0), (-2e0), (LN(-1))) AS t (v);
--> {"least": -2.0, "greatest": "NaN", "n": 3}
