-- A partition whose rows have all been retracted starts afresh.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (id INT, n INT);
SELECT total, id
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY total ORDER BY id) AS rn FROM (SELECT id, SUM(n) AS total FROM s GROUP BY id))
WHERE rn = 1;
INSERT INTO s VALUES (1, 1), (1, 1), (2, 1);
--> {"total": 1, "id": 1}
--> {"$op": "-", "total": 1, "id": 1}
--> {"total": 2, "id": 1}
--> {"total": 1, "id": 2}
