-- A result that overflows is a fault of its row alone.
-- source: Weir's specification, derived
-- compare: ordered
SET on_error = 'skip';
CREATE STREAM s (t BIGINT, n BIGINT, WATERMARK FOR t AS t);
SELECT t, SUM(n) OVER (ORDER BY t ROWS 1 PRECEDING) AS total FROM s;
INSERT INTO s VALUES (1, 9223372036854775807), (2, 1), (3, 1);
--> {"t": 1, "total": 9223372036854775807}
--> {"t": 3, "total": 2}
SET on_error = 'fail';
SELECT SUM(n) OVER () FROM (VALUES (9223372036854775807), (1)) AS v (n);
--> error: overflow in SUM(n)
