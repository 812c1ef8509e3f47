-- A retracted row takes its elements back.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (id INT, items VARCHAR);
SELECT item FROM (SELECT LAST_VALUE(items) AS items FROM s) AS latest, UNNEST(items) AS u (item);
INSERT INTO s VALUES (1, '[1, 2]'), (2, '[3]');
--> {"item": "1"}
--> {"item": "2"}
--> {"$op": "-", "item": "1"}
--> {"$op": "-", "item": "2"}
--> {"item": "3"}
