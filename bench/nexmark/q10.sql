-- Files every bid in a folder for its day and minute, which is marked when the minute is over.
CREATE MAPPING archive (
    auction BIGINT, bidder BIGINT, price BIGINT, ts TIMESTAMP, extra VARCHAR, day VARCHAR, minute VARCHAR)
TYPE File OPTIONS (
    'path' = 'archive', 'format' = 'csv',
    'partitionBy' = 'day, minute', 'partitionTime' = '$day $minute:00', 'completeAfter' = '1m');

INSERT INTO archive
SELECT auction, bidder, price, ts, extra, DATE_FORMAT(ts, 'yyyy-MM-dd'), DATE_FORMAT(ts, 'HH:mm')
FROM bid;
