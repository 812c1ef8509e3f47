-- The standard's keyword forms mean what the plain calls do.
SELECT TRIM(LEADING 'x' FROM 'xax') AS a, TRIM(TRAILING FROM ' a ') AS b, TRIM('x' FROM 'xax') AS c,
       SUBSTRING('abcd' FROM 2 FOR 2) AS d, POSITION('b' IN 'abab' FROM 3) AS e, LEFT('abc', 1) AS f;
--> {"a": "ax", "b": " a", "c": "a", "d": "bc", "e": 4, "f": "a"}
