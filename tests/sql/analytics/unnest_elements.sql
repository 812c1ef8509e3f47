-- A string loses its quotes, null is NULL, and anything else is compact JSON.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (id INT, items VARCHAR);
SELECT item FROM s, UNNEST(items) AS u (item);
INSERT INTO s VALUES (1, ' [ "a\"b", 1.50, null, true, { "k" : [1, 2] } ] ');
--> {"item": "a\"b"}
--> {"item": "1.50"}
--> {"item": null}
--> {"item": "true"}
--> {"item": "{\"k\":[1,2]}"}
