-- Keys are compared by value, whatever their types.
-- source: Weir's specification, derived
SELECT i, d FROM (VALUES (1), (2)) AS a(i) JOIN (VALUES (2.00), (1.50)) AS b(d) ON i = d;
--> {"i": 2, "d": {"$exact": "2.00"}}
SELECT i, r FROM (VALUES (0), (2)) AS a(i) JOIN (VALUES (-0e0), (2.5e0)) AS b(r) ON r = i;
--> {"i": 0, "r": 0}
