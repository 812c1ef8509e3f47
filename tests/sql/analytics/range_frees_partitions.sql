-- Rows leave their frames as time passes, though their partitions are never heard from again.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (t BIGINT, n BIGINT, WATERMARK FOR t AS t);
SELECT n FROM (SELECT n, COUNT(*) OVER (PARTITION BY n ORDER BY t RANGE 5 PRECEDING) AS c FROM s)
WHERE c > 1;
INSERT INTO s VALUES (1, 1), (2, 2), (3, 3), (100, 4);
SELECT rows_held FROM sys.operators WHERE operator LIKE 'over%';
--> {"rows_held": 1}
