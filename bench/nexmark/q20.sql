-- Each bid in category 10, with its auction.
SELECT b.*, a.item_name, a.description, a.initial_bid, a.reserve, a.ts AS auction_ts, a.expires,
       a.seller, a.category, a.extra AS auction_extra
FROM bid AS b
JOIN auction AS a ON b.auction = a.id
WHERE a.category = 10;
