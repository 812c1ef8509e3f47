-- When the input retracts a row of the result, the next best takes its place.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (id INT, n INT);
SELECT id, total
FROM (SELECT *, ROW_NUMBER() OVER (ORDER BY total DESC) AS rn FROM (SELECT id, SUM(n) AS total FROM s GROUP BY id))
WHERE rn = 1;
INSERT INTO s VALUES (1, 9), (2, 5), (3, 4);
--> {"id": 1, "total": 9}
INSERT INTO s VALUES (1, -8);
--> {"$op": "-", "id": 1, "total": 9}
--> {"id": 2, "total": 5}
