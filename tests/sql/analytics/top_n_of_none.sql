-- A range with no ranks in it gives no rows, and holds none.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (id INT, n INT);
SELECT id
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY n) AS rn FROM s)
WHERE rn < 1;
INSERT INTO s VALUES (1, 5), (2, 4);
SELECT SUM(rows_held) AS held FROM sys.operators;
--> {"held": 0}
