-- A pair for which an outer join's condition cannot be evaluated is rejected, and does not match.
-- source: Weir's specification, derived
SET on_error = 'skip';
SELECT raw FROM sys.rejected;
SELECT x, y FROM (VALUES (6)) AS a(x) LEFT JOIN (VALUES (0), (3), (9)) AS b(y) ON x / y > 0;
--> {"raw": "{\"x\":6,\"y\":0}"}
--> {"x": 6, "y": 3}
