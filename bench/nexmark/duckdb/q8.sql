WITH newcomers AS (
    SELECT DISTINCT id, name, time_bucket(INTERVAL 10 SECOND, ts) AS window_start FROM person
), sellers AS (
    SELECT DISTINCT seller AS id, time_bucket(INTERVAL 10 SECOND, ts) AS window_start FROM auction
)
SELECT id, name, window_start FROM newcomers JOIN sellers USING (id, window_start);
