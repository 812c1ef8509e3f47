-- Every 2 seconds, the auctions with most bids in the last 10.
WITH counted AS (
    SELECT window_start, window_end, auction, COUNT(*) AS bids
    FROM HOP(bid, ts, INTERVAL '2' SECOND, INTERVAL '10' SECOND)
    GROUP BY window_start, window_end, auction
), ranked AS (
    SELECT *, RANK() OVER (PARTITION BY window_start, window_end ORDER BY bids DESC) AS place
    FROM counted
)
SELECT auction, bids FROM ranked WHERE place = 1;
