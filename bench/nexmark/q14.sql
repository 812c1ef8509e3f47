-- Dear bids in another currency, with the part of the day and a count of one letter.
SELECT auction, bidder, 0.908 * price AS price,
       CASE WHEN HOUR(ts) BETWEEN 8 AND 18 THEN 'dayTime'
            WHEN HOUR(ts) IN (7, 19) THEN 'otherTime'
            ELSE 'nightTime' END AS part_of_day,
       ts, extra, LENGTH(extra) - LENGTH(REPLACE(extra, 'c', '')) AS c_count
FROM bid
WHERE 0.908 * price > 1000000 AND 0.908 * price < 50000000;
