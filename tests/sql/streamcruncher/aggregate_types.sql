-- MIN and MAX keep their type and ignore $diff, decimals stay exact, and what is not finite is NULL.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM s (name VARCHAR, price DECIMAL(8, 2), x DOUBLE);
select * from s (partition store last 2 with min(name) low, max(price $diff) top, sum(price) total,
  sum(price $diff) step, sum(x) xs, geomean(x) geo, variance(x) spread) as p where $row_status is new;
INSERT INTO s VALUES ('b', 0.10, 0);
--> {"low": "b", "top": 0.10, "total": {"$exact": "0.10"}, "step": {"$exact": "0.10"}, "xs": 0.0, "geo": 0.0, "spread": 0.0}
INSERT INTO s VALUES ('a', 0.20, -2);
--> {"low": "a", "top": 0.20, "total": {"$exact": "0.30"}, "step": {"$exact": "0.20"}, "xs": -2.0, "geo": null, "spread": 2.0}
INSERT INTO s VALUES ('c', 0.20, CAST('Infinity' AS DOUBLE));
--> {"low": "a", "top": 0.20, "total": {"$exact": "0.40"}, "step": {"$exact": "0.10"}, "xs": null, "geo": null, "spread": null}
