WITH marked AS (
    SELECT bidder, ts, ts > lag(ts) OVER (PARTITION BY bidder ORDER BY ts) + INTERVAL 10 SECOND AS follows_pause
    FROM bid
), numbered AS (
    SELECT bidder, ts, count(*) FILTER (follows_pause) OVER (PARTITION BY bidder ORDER BY ts) AS visit
    FROM marked
)
SELECT bidder, count(*) AS bids, min(ts) AS window_start, max(ts) + INTERVAL 10 SECOND AS window_end
FROM numbered
GROUP BY bidder, visit;
