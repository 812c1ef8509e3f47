-- SESSION without its own aggregate emits a window's rows as it closes; WHERE does not split it.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (k VARCHAR, t BIGINT, WATERMARK FOR t AS t - 10);
SELECT * FROM SESSION(s, t, 5) WHERE k <> 'bridge';
INSERT INTO s VALUES ('the second by time', 10), ('first', 0), ('bridge', 5), ('next', 24);
INSERT INTO s VALUES ('next', 25);
--> {"k": "the second by time", "t": 10, "window_start": 0, "window_end": 15}
--> {"k": "first", "t": 0, "window_start": 0, "window_end": 15}
