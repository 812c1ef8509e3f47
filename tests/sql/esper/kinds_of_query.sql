-- Each of the five kinds has its own new and old rows.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
select irstream v as unaggregated from T#length(2);
select irstream sum(v) as fully from T#length(2);
select irstream v as with_columns, sum(v) as total from T#length(2);
select irstream k as grouped, sum(v) as total from T#length(2) group by k;
select irstream v as grouped_with_columns, sum(v) as total from T#length(2) group by k;
INSERT INTO T VALUES ('a', 1);
--> {"unaggregated": 1}
--> {"$op": "-", "fully": null}
--> {"fully": 1}
--> {"with_columns": 1, "total": 1}
--> {"$op": "-", "grouped": "a", "total": null}
--> {"grouped": "a", "total": 1}
--> {"grouped_with_columns": 1, "total": 1}
INSERT INTO T VALUES (NULL, 2);
--> {"unaggregated": 2}
--> {"$op": "-", "fully": 1}
--> {"fully": 3}
--> {"with_columns": 2, "total": 3}
--> {"$op": "-", "grouped": null, "total": null}
--> {"grouped": null, "total": 2}
--> {"grouped_with_columns": 2, "total": 2}
INSERT INTO T VALUES (NULL, 4);
--> {"$op": "-", "unaggregated": 1}
--> {"unaggregated": 4}
--> {"$op": "-", "fully": 3}
--> {"fully": 6}
--> {"$op": "-", "with_columns": 1, "total": 6}
--> {"with_columns": 4, "total": 6}
--> {"$op": "-", "grouped": null, "total": 2}
--> {"$op": "-", "grouped": "a", "total": 1}
--> {"grouped": null, "total": 6}
--> {"grouped": "a", "total": null}
--> {"$op": "-", "grouped_with_columns": 1, "total": null}
--> {"grouped_with_columns": 4, "total": 6}
