-- The bids at the highest price of each 10 seconds. One at a window's very end can match it too.
WITH highest AS (
    SELECT window_end, MAX(price) AS price
    FROM TUMBLE(bid, ts, INTERVAL '10' SECOND)
    GROUP BY window_start, window_end
)
SELECT b.auction, b.price, b.bidder, b.ts, b.extra
FROM bid AS b
JOIN highest AS h
  ON b.price = h.price AND b.ts BETWEEN h.window_end - INTERVAL '10' SECOND AND h.window_end;
