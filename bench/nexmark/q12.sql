-- How many bids a bidder makes in each 10 seconds of the engine's clock. Needs `--clock manual`.
CREATE STREAM live_bid (bidder BIGINT);
CREATE VIEW arrival AS SELECT bidder, PROCTIME() AS seen FROM live_bid;

SELECT bidder, COUNT(*) AS bids, window_start, window_end
FROM TUMBLE(arrival, seen, INTERVAL '10' SECOND)
GROUP BY bidder, window_start, window_end;

-- The first 10,000 bids arrive in one window, and the rest in the next.
INSERT INTO live_bid SELECT bidder FROM bid LIMIT 10000;
ADVANCE CLOCK TO 10000;
INSERT INTO live_bid SELECT bidder FROM bid OFFSET 10000;
ADVANCE CLOCK TO 20000;
