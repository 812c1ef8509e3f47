-- Operators bind from signs down to OR, and equal ones group from the left.
SELECT 2 + 3 * -4 AS a, 10 - 3 - 2 AS b, 1 + 2 || 'x' AS c, 1 = 2 IS FALSE AS d,
       NOT 1 = 2 AND FALSE AS e, TRUE OR TRUE AND FALSE AS f, 2 NOT BETWEEN 3 AND 4 AND TRUE AS g;
--> {"a": -10, "b": 5, "c": "3x", "d": true, "e": false, "f": true, "g": true}
