-- Counts each 2-second slice once, then adds it to its five windows.
WITH slice AS (
    SELECT epoch_ms(ts) // 2000 AS number, auction, count(*) AS bids FROM bid GROUP BY ALL
), counted AS (
    SELECT number - age AS first_slice, auction, sum(bids)::BIGINT AS bids
    FROM slice, range(5) AS ages(age)
    GROUP BY first_slice, auction
)
SELECT auction, bids FROM counted QUALIFY bids = max(bids) OVER (PARTITION BY first_slice);
