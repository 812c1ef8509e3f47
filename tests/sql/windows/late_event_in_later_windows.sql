-- A late event counts in those of its HOP and CUMULATE windows that are still open.
-- source: Weir's specification, derived
CREATE STREAM s (t BIGINT, WATERMARK FOR t AS t);
SELECT 'hop' AS w, window_end, COUNT(*) AS n FROM HOP(s, t, 10, 30) GROUP BY window_end;
SELECT 'sum' AS w, window_end, COUNT(*) AS n FROM CUMULATE(s, t, 10, 30) GROUP BY window_end;
INSERT INTO s VALUES (12), (21);
--> {"w": "hop", "window_end": 20, "n": 1}
--> {"w": "sum", "window_end": 20, "n": 1}
INSERT INTO s VALUES (3), (-5), (30);
--> {"w": "hop", "window_end": 30, "n": 3}
--> {"w": "sum", "window_end": 30, "n": 3}
