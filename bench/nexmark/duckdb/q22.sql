SELECT auction, bidder, price, channel, pieces[4] AS folder1, pieces[5] AS folder2, pieces[6] AS folder3
FROM (SELECT *, string_split(url, '/') AS pieces FROM bid);
