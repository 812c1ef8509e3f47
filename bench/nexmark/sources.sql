-- What the queries read. Run this before one of them, in the folder that has the files.
CREATE MAPPING person (
    id BIGINT, name VARCHAR, email_address VARCHAR, credit_card VARCHAR, city VARCHAR, state VARCHAR,
    ts TIMESTAMP, extra VARCHAR,
    WATERMARK FOR ts AS ts - INTERVAL '4' SECOND)
TYPE File OPTIONS ('path' = 'person.csv');

CREATE MAPPING auction (
    id BIGINT, item_name VARCHAR, description VARCHAR, initial_bid BIGINT, reserve BIGINT,
    ts TIMESTAMP, expires TIMESTAMP, seller BIGINT, category BIGINT, extra VARCHAR,
    WATERMARK FOR ts AS ts - INTERVAL '4' SECOND)
TYPE File OPTIONS ('path' = 'auction.csv');

CREATE MAPPING bid (
    auction BIGINT, bidder BIGINT, price BIGINT, channel VARCHAR, url VARCHAR,
    ts TIMESTAMP, extra VARCHAR,
    WATERMARK FOR ts AS ts - INTERVAL '4' SECOND)
TYPE File OPTIONS ('path' = 'bid.csv');

CREATE MAPPING lookup (key BIGINT, value VARCHAR) TYPE File OPTIONS ('path' = 'lookup.csv');
