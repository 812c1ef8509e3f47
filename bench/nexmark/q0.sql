-- Every bid: the cost of reading and writing alone.
SELECT auction, bidder, price, ts, extra FROM bid;
