-- Merging a hopping window's slices keeps the order of arrival, not that of time.
CREATE VIEW events (ts, k) AS VALUES (7, 'a'), (2, 'b'), (8, 'c'), (3, 'd');
SELECT window_start, FIRST_VALUE(k) AS first, LAST_VALUE(k) AS last, LISTAGG(k, '') AS keys
FROM HOP(events, ts, 5, 10) GROUP BY window_start HAVING COUNT(*) = 4;
--> {"window_start": 0, "first": "a", "last": "d", "keys": "abcd"}
