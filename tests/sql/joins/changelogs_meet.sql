-- A join of changelogs retracts a pair with either row, and pads a row again when its last partner goes.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM orders (customer VARCHAR);
CREATE STREAM spend (customer VARCHAR, n INT);
SELECT o.customer, t.total
FROM orders o LEFT JOIN (SELECT customer, SUM(n) AS total FROM spend GROUP BY customer HAVING SUM(n) > 0) t
  ON o.customer = t.customer;
INSERT INTO orders VALUES ('a');
--> {"customer": "a", "total": null}
INSERT INTO spend VALUES ('a', 5);
--> {"$op": "-", "customer": "a", "total": null}
--> {"customer": "a", "total": 5}
INSERT INTO spend VALUES ('a', -5);
--> {"$op": "-", "customer": "a", "total": 5}
--> {"customer": "a", "total": null}
