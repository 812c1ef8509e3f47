-- Lists follow arrival unless ordered, and only an object keeps NULL values.
SELECT LISTAGG(k) AS a, LISTAGG(DISTINCT v, '; ') AS b, JSON_ARRAYAGG(k ORDER BY v DESC) AS c,
       JSON_OBJECTAGG(k VALUE v) AS d
FROM (VALUES ('w', 2), ('x', NULL), ('y', 3), ('z', 2)) AS t (k, v);
--> {"a": "w,x,y,z", "b": "2; 3", "c": ["y", "w", "z", "x"], "d": {"w": 2, "x": null, "y": 3, "z": 2}}
