-- Keywords take any case, BY may have no column, and the operators are SQL's.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM s (store VARCHAR, n$ INT);
SELECT ALL p.*, n$ / 2 half, n$ % 2 AS odd, store || '\' AS path /* no escapes */
FROM s (PARTITION BY STORE LAST 1 HOURS) p
WHERE P.$ROW_STATUS IS NEW AND n$ ^= 3 AND n$ NOT BETWEEN 8 AND 9 AND store LIKE 'a%';
select store from s (partition by store store latest 1 where n$ not in (5, 8) and store is not null) as q
where $row_status is new;
INSERT INTO s VALUES ('ab', 5), ('ab', 8), (NULL, NULL);
--> {"store": "ab", "n$": 5, "half": 2, "odd": 1, "path": "ab\\"}
INSERT INTO s VALUES ('ab', 3);
--> {"store": "ab"}
