-- Each auction with its winning bid.
WITH ranked AS (
    SELECT a.*, b.auction, b.bidder, b.price, b.ts AS bid_ts, b.extra AS bid_extra,
           ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.ts) AS place
    FROM auction AS a
    JOIN bid AS b ON b.auction = a.id AND b.ts BETWEEN a.ts AND a.expires
)
SELECT id, item_name, description, initial_bid, reserve, ts, expires, seller, category, extra,
       auction, bidder, price, bid_ts, bid_extra
FROM ranked
WHERE place = 1;
