-- Weir's script moves its clock once, after 10,000 bids.
WITH arrival AS (SELECT bidder, if(line <= 10000, 0, 10000) AS clock FROM bid_in_order)
SELECT bidder, count(*) AS bids, epoch_ms(clock) AS window_start, epoch_ms(clock + 10000) AS window_end
FROM arrival
GROUP BY bidder, clock;
