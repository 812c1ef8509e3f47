SELECT b.auction, b.bidder, b.price, b.ts, l.value
FROM bid AS b
JOIN lookup AS l ON b.auction % 10000 = l.key;
