SELECT * EXCLUDE (line)
FROM bid_in_order
QUALIFY row_number() OVER (PARTITION BY bidder, auction ORDER BY ts DESC, line DESC) = 1;
