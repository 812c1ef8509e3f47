-- sys.sources lists streams and tables, with their readers, events and watermarks.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (t BIGINT, WATERMARK FOR t AS t - 2);
CREATE TABLE seen (t BIGINT PRIMARY KEY);
SINK INTO seen SELECT window_end FROM TUMBLE(s, t, 100);
INSERT INTO s VALUES (5), (9);
SELECT name, kind, readers, events, watermark, rows_held FROM sys.sources;
--> {"name": "s", "kind": "stream", "readers": 1, "events": 2, "watermark": "7", "rows_held": 0}
--> {"name": "seen", "kind": "table", "readers": 0, "events": 2, "watermark": null, "rows_held": 1}
