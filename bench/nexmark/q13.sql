-- Each bid with a value from a fixed table.
SELECT b.auction, b.bidder, b.price, b.ts, l.value
FROM bid AS b
JOIN lookup FOR SYSTEM_TIME AS OF b.ts AS l ON MOD(b.auction, 10000) = l.key;
