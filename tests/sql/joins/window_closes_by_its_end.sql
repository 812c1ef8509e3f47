-- With both bounds equated, a window of CUMULATE closes at its own end, not at that of its cycle.
-- source: Weir's specification, derived
CREATE STREAM a (t BIGINT, WATERMARK FOR t AS t);
CREATE STREAM b (t BIGINT, WATERMARK FOR t AS t);
SELECT x.window_end, y.t FROM CUMULATE(a, t, 2, 6) x JOIN CUMULATE(b, t, 2, 6) y
  ON x.window_start = y.window_start AND x.window_end = y.window_end;
INSERT INTO a VALUES (1), (3);
INSERT INTO b VALUES (0), (2);
--> {"window_end": 2, "t": 0}
