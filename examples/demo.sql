-- Windows over two small files of made-up events. `make demo` runs this from the top folder.

.print One-minute bars. The columns and their types are inferred from the file.
SELECT window_start, symbol, COUNT(*) AS trades, SUM(volume) AS shares,
       MIN(price) AS low, MAX(price) AS high
FROM TUMBLE('examples/trades.csv', ts, INTERVAL '1' MINUTE)
GROUP BY window_start, symbol;

.print
.print The mean price of ACME over two minutes, every minute, in exact decimals.
-- With a watermark, each window leaves as soon as it is complete, and its memory is freed.
CREATE MAPPING trades (
    ts TIMESTAMP, symbol VARCHAR, price DECIMAL(8, 2), volume INT,
    WATERMARK FOR ts AS ts - INTERVAL '10' SECOND)
TYPE File OPTIONS ('path' = 'examples/trades.csv');

SELECT window_start, window_end, AVG(price, 2) AS mean_price
FROM HOP(trades, ts, INTERVAL '1' MINUTE, INTERVAL '2' MINUTE)
WHERE symbol = 'ACME'
GROUP BY window_start, window_end;

.print
.print Visits to a site, from nested JSON. A visit ends after five quiet minutes.
CREATE MAPPING clicks (ts TIMESTAMP, visitor VARCHAR EXTERNAL NAME "user.name", page VARCHAR)
TYPE File OPTIONS ('path' = 'examples/clicks.jsonl');

SELECT visitor, window_start AS arrived, LISTAGG(page, ' ') AS pages
FROM SESSION(TABLE clicks PARTITION BY visitor, ts, INTERVAL '5' MINUTE)
GROUP BY visitor, window_start, window_end;
