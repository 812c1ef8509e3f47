-- A value that is not a JSON array is a fault of its row, which names the column.
-- source: Weir's specification, derived
-- compare: ordered
CREATE VIEW v (items) AS VALUES ('[1]'), ('[2,'), ('{}'), ('[3]');
SET on_error = 'skip';
SELECT item FROM v, UNNEST(items) AS u (item);
--> {"item": "1"}
--> {"item": "3"}
SET on_error = 'fail';
SELECT COUNT(*) FROM v, UNNEST(items) AS u (item);
--> error: UNNEST needs a JSON array in "items", not "[2,"
