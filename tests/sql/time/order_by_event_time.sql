-- ORDER BY an event time releases a row when the watermark reaches it, and drops a late one.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (k VARCHAR, t BIGINT, WATERMARK FOR t AS t - 5);
SELECT k FROM s ORDER BY t;
INSERT INTO s VALUES ('c', 4), ('a', 1), ('d', 4), ('b', 2), ('e', 7);
--> {"k": "a"}
--> {"k": "b"}
INSERT INTO s VALUES ('late', 1), ('just in time', 2);
--> {"k": "just in time"}
CLOSE STREAM s;
--> {"k": "c"}
--> {"k": "d"}
--> {"k": "e"}
