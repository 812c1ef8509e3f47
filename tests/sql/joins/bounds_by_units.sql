-- TIMESTAMPADD can bound a join, but months cannot.
-- source: Weir's specification, derived
CREATE STREAM a (ts TIMESTAMP, WATERMARK FOR ts AS ts);
CREATE STREAM b (ts TIMESTAMP, WATERMARK FOR ts AS ts);
SELECT b.ts FROM a LEFT JOIN b ON b.ts BETWEEN a.ts AND TIMESTAMPADD(SECOND, 2, a.ts);
INSERT INTO a VALUES ('2024-01-01 00:00:00');
INSERT INTO b VALUES ('2024-01-01 00:00:03');
--> {"ts": null}
SELECT * FROM a JOIN b ON b.ts BETWEEN a.ts AND a.ts + INTERVAL '1' MONTH;
--> error: cannot be in months
