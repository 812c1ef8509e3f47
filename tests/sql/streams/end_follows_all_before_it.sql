-- What the end of input releases comes after all that it released upstream, at any batch size.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (t BIGINT, WATERMARK FOR t AS t - 100);
CREATE VIEW w AS SELECT window_end AS e FROM TUMBLE(s, t, 10) GROUP BY window_end;
SELECT MAX(e) AS latest FROM w EMIT FINAL;
SELECT e FROM w;
INSERT INTO s VALUES (1), (11), (21);
CLOSE STREAM s;
--> {"e": 10}
--> {"e": 20}
--> {"latest": 30}
--> {"e": 30}
