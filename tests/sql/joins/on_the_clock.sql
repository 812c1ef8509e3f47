-- A bound between arrival times pads a row when the clock passes it, with no further event.
-- source: Weir's specification, derived
CREATE STREAM asks (id INT);
CREATE STREAM answers (id INT);
SELECT q.id, a.id AS answer
FROM (SELECT id, PROCTIME() AS t FROM asks) q LEFT JOIN (SELECT id, PROCTIME() AS t FROM answers) a
  ON q.id = a.id AND a.t BETWEEN q.t AND q.t + INTERVAL '1' SECOND;
INSERT INTO asks VALUES (1), (2);
ADVANCE CLOCK TO 1000;
INSERT INTO answers VALUES (1);
--> {"id": 1, "answer": 1}
ADVANCE CLOCK TO 1001;
--> {"id": 2, "answer": null}
