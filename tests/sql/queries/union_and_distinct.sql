-- UNION widens types and removes duplicates among all operands before it; UNION ALL keeps them.
-- source: Weir's specification, derived
-- compare: ordered
SELECT 1 AS n UNION ALL SELECT 1 UNION SELECT 2.5 UNION ALL SELECT 1;
--> {"n": {"$exact": "1.0"}}
--> {"n": {"$exact": "2.5"}}
--> {"n": {"$exact": "1.0"}}
SELECT DISTINCT v % 2 AS odd, NULLIF(v % 2, 1) AS z FROM generate_series(1, 9) ORDER BY odd;
--> {"odd": 0, "z": 0}
--> {"odd": 1, "z": null}
SELECT 1 UNION SELECT 'x';
--> error: UNION cannot join INT and VARCHAR
