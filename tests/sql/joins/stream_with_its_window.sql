-- A stream can be joined to its own window aggregate within the window's bounds.
-- source: Weir's specification, derived
CREATE STREAM bids (price INT, t BIGINT, WATERMARK FOR t AS t);
SELECT b.price, b.t
FROM bids b JOIN (SELECT MAX(price) AS best, window_end FROM TUMBLE(bids, t, 10) GROUP BY window_end) w
  ON b.price = w.best AND b.t BETWEEN w.window_end - 10 AND w.window_end - 1;
INSERT INTO bids VALUES (5, 0), (3, 4), (5, 9);
INSERT INTO bids VALUES (5, 10);
--> {"price": 5, "t": 0}
--> {"price": 5, "t": 9}
CLOSE STREAM bids;
--> {"price": 5, "t": 10}
