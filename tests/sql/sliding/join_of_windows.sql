-- A pair is taken back when either of its rows leaves.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM asks (item VARCHAR, price INT);
CREATE STREAM bids (item VARCHAR, price INT);
SELECT a.price AS ask, b.price AS bid
FROM asks [RANGE 10 SECONDS] a JOIN bids AS b [UNIQUE item] ON a.item = b.item AND b.price > 1;
INSERT INTO asks VALUES ('x', 5);
INSERT INTO bids VALUES ('x', 4), ('x', 1), ('x', 6);
--> {"ask": 5, "bid": 4}
--> {"$op": "-", "ask": 5, "bid": 4}
--> {"ask": 5, "bid": 6}
ADVANCE CLOCK TO 10000;
--> {"$op": "-", "ask": 5, "bid": 6}
