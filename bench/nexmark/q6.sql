-- For each sale, the average of its seller's last ten. Sales share times, and come out of the rank
-- in another order than their bids went in, so the bids are numbered first.
WITH numbered AS (
    SELECT auction, price, ts, ROW_NUMBER() OVER (ORDER BY ts) AS number FROM bid
), ranked AS (
    SELECT a.seller, b.price, b.number,
           ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.number) AS place
    FROM auction AS a
    JOIN numbered AS b ON b.auction = a.id AND b.ts BETWEEN a.ts AND a.expires
)
SELECT seller, AVG(price) OVER (PARTITION BY seller ORDER BY number ROWS 9 PRECEDING) AS average
FROM ranked
WHERE place = 1;
