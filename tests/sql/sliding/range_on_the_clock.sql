-- A row leaves exactly its window's length after it arrived, before an event of that instant.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM ticks (symbol VARCHAR, price DECIMAL(12, 2));
SELECT symbol, AVG(price, 2) AS average FROM ticks [RANGE 30 SECONDS] GROUP BY symbol;
INSERT INTO ticks VALUES ('A', 5);
--> {"symbol": "A", "average": {"$exact": "5.00"}}
ADVANCE CLOCK TO 10000;
INSERT INTO ticks VALUES ('A', 3), ('A', 2);
--> {"$op": "-", "symbol": "A", "average": 5.00}
--> {"symbol": "A", "average": 4.00}
--> {"$op": "-", "symbol": "A", "average": 4.00}
--> {"symbol": "A", "average": {"$exact": "3.33"}}
ADVANCE CLOCK TO 29999;
ADVANCE CLOCK TO 30000;
--> {"$op": "-", "symbol": "A", "average": 3.33}
--> {"symbol": "A", "average": {"$exact": "2.50"}}
ADVANCE CLOCK TO 99000;
--> {"$op": "-", "symbol": "A", "average": 2.50}
