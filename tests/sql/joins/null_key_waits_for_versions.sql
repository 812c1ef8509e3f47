-- An event with a NULL key meets no version, and leaves in its turn among the others.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM rates (id INT, rate INT, t BIGINT, WATERMARK FOR t AS t);
CREATE STREAM sales (id INT, t BIGINT, WATERMARK FOR t AS t);
SELECT s.t, r.rate FROM sales s LEFT JOIN rates FOR SYSTEM_TIME AS OF s.t r ON s.id = r.id;
INSERT INTO rates VALUES (1, 7, 0), (NULL, 8, 0);
INSERT INTO sales VALUES (1, 1), (NULL, 2);
INSERT INTO rates VALUES (1, 9, 3);
--> {"t": 1, "rate": 7}
--> {"t": 2, "rate": null}
