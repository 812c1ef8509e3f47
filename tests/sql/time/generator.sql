-- generate_stream gives each event at its own instant of the clock.
-- source: Weir's specification, derived
-- compare: ordered
SELECT v, TO_EPOCH_MILLIS(NOW()) AS ms FROM generate_stream(4) LIMIT 4;
ADVANCE CLOCK TO 600;
--> {"v": 0, "ms": 0}
--> {"v": 1, "ms": 250}
--> {"v": 2, "ms": 500}
ADVANCE CLOCK TO 10000;
--> {"v": 3, "ms": 750}
