-- A subquery may name the outer row; its own columns come first, and COUNT of no rows is 0.
-- source: Weir's specification, derived
CREATE STREAM orders (id INT, amount INT);
CREATE VIEW limits AS SELECT * FROM (VALUES (1, 10), (1, 30), (2, 5)) AS t(id, top);
SELECT id,
       EXISTS (SELECT * FROM limits l WHERE l.id = o.id AND amount > top) AS is_over,
       (SELECT COUNT(*) FROM limits WHERE id = o.id AND top > 5) AS n,
       (SELECT COALESCE(top, -1) FROM limits WHERE id = o.id + 1) AS next_top
FROM orders o;
INSERT INTO orders VALUES (1, 20), (2, 5);
--> {"id": 1, "is_over": true, "n": 2, "next_top": 5}
--> {"id": 2, "is_over": false, "n": 0, "next_top": null}
INSERT INTO orders VALUES (0, 0);
--> error: gave 2 rows
