-- sys.operators counts the rows into and out of each operator.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (n INT);
SELECT n FROM s WHERE n > 5;
INSERT INTO s VALUES (1), (2);
SELECT job, rows_in, rows_out FROM sys.operators WHERE operator LIKE 'filter%';
--> {"job": "query_1", "rows_in": 2, "rows_out": 0}
