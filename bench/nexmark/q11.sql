-- How many bids a bidder makes before pausing for more than 10 seconds.
SELECT bidder, COUNT(*) AS bids, window_start, window_end
FROM SESSION(TABLE bid PARTITION BY bidder, ts, INTERVAL '10' SECOND)
GROUP BY bidder, window_start, window_end;
