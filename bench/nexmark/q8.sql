-- People who registered and opened an auction in the same 10 seconds.
WITH newcomers AS (
    SELECT id, name, window_start, window_end
    FROM TUMBLE(person, ts, INTERVAL '10' SECOND)
    GROUP BY id, name, window_start, window_end
), sellers AS (
    SELECT seller, window_start, window_end
    FROM TUMBLE(auction, ts, INTERVAL '10' SECOND)
    GROUP BY seller, window_start, window_end
)
SELECT n.id, n.name, n.window_start
FROM newcomers AS n
JOIN sellers AS s ON n.id = s.seller AND n.window_start = s.window_start AND n.window_end = s.window_end;
