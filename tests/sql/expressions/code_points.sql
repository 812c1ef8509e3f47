-- Text functions count code points, not bytes.
-- source: Weir's specification, derived
-- compare: ordered
SELECT LENGTH(s) AS letters, REVERSE(s) AS backwards, REPEAT(s, 2) AS twice, REPEAT(s, -1) AS never,
       ASCII(s) AS code, ASCII(RIGHT(s, 1)) AS last_code, LEFT(s, 2) AS head,
       LEFT(s, -1) AS no_head, RIGHT(s, 9) AS tail, CHR(8364) AS euro
FROM (VALUES ('añ€😀'), ('')) AS t(s);
--> {"letters": 4, "backwards": "😀€ña", "twice": "añ€😀añ€😀", "never": "", "code": 97, "last_code": 128512, "head": "añ", "no_head": "", "tail": "añ€😀", "euro": "€"}
--> {"letters": 0, "backwards": "", "twice": "", "never": "", "code": 0, "last_code": 0, "head": "", "no_head": "", "tail": "", "euro": "€"}
