WITH won AS (
    SELECT a.seller, b.price, b.ts, b.line
    FROM auction AS a
    JOIN bid_in_order AS b ON b.auction = a.id AND b.ts BETWEEN a.ts AND a.expires
    QUALIFY row_number() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.ts, b.line) = 1
)
SELECT seller, avg(price) OVER (PARTITION BY seller ORDER BY ts, line ROWS 9 PRECEDING) AS average
FROM won;
