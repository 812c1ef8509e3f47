-- A decimal mean is rounded once, half to even unless a mode is named.
SELECT AVG(v) AS a, AVG(v, 2) AS even, AVG(v, 2, 'half_up') AS up FROM (VALUES (0.12), (0.13)) AS t (v);
--> {"a": {"$exact": "0.125000000000"}, "even": {"$exact": "0.12"}, "up": {"$exact": "0.13"}}
SELECT AVG(1.0, 2, 'nearest');
--> error: 'half_up'
