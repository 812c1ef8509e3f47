-- A preserved row with a NULL key matches nothing, and is padded only when its time is up.
-- source: Weir's specification, derived
CREATE STREAM asks (id INT, t BIGINT, WATERMARK FOR t AS t);
CREATE STREAM answers (id INT, t BIGINT, WATERMARK FOR t AS t);
SELECT q.t AS asked, a.t AS answered
FROM asks q FULL JOIN answers a ON q.id = a.id AND a.t BETWEEN q.t AND q.t + 10;
INSERT INTO asks VALUES (NULL, 0);
INSERT INTO answers VALUES (NULL, 10);
INSERT INTO answers VALUES (1, 11);
--> {"asked": 0, "answered": null}
INSERT INTO asks VALUES (1, 11);
--> {"asked": 11, "answered": 11}
--> {"asked": null, "answered": 10}
