-- A final outer join pads each unmatched row once, and a NULL key matches nothing.
-- source: Weir's specification, derived
CREATE VIEW a AS SELECT * FROM (VALUES (1, 'one'), (2, 'two'), (NULL, 'none')) AS t(id, x);
CREATE VIEW b AS SELECT * FROM (VALUES (2, 20), (2, 21), (3, 30), (NULL, 0)) AS t(id, y);
SELECT x, y FROM a FULL JOIN b ON a.id = b.id AND y > 20;
--> {"x": "one", "y": null}
--> {"x": "two", "y": 21}
--> {"x": "none", "y": null}
--> {"x": null, "y": 20}
--> {"x": null, "y": 30}
--> {"x": null, "y": 0}
SELECT x FROM a LEFT JOIN b ON a.id = b.id WHERE y IS NULL;
--> {"x": "one"}
--> {"x": "none"}
SELECT x, y FROM a, b WHERE a.id + 1 = b.id AND y < 21;
--> {"x": "one", "y": 20}
