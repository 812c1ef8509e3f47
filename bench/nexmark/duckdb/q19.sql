SELECT * EXCLUDE (line), row_number() OVER (PARTITION BY auction ORDER BY price DESC, line) AS place
FROM bid_in_order
QUALIFY place <= 10;
