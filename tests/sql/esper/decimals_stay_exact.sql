-- A literal beside a decimal is a decimal, decimals compare by value, and a mean that does not end is rounded.
-- source: Weir's specification, derived
SET dialect = 'esper';
CREATE STREAM T (m DECIMAL(18, 2));
select m * 1.1 as taxed, m + 0.1 as more, coalesce(m, 0.5) as known, m = 1.5 as is_equal, avg(m) as mean from T;
INSERT INTO T VALUES (1.50);
--> {"taxed": {"$exact": "1.650"}, "more": {"$exact": "1.60"}, "known": {"$exact": "1.50"}, "is_equal": true, "mean": 1.5}
INSERT INTO T VALUES (90071992547409.93);
--> {"taxed": {"$exact": "99079191802150.923"}, "more": {"$exact": "90071992547410.03"}, "known": {"$exact": "90071992547409.93"}, "is_equal": false, "mean": 45035996273705.715}
create schema Price (p java.math.BigDecimal);
select avg(p) as third from Price;
INSERT INTO Price VALUES (1), (0), (0);
--> {"third": 1}
--> {"third": 0.5}
--> {"third": {"$exact": "0.333333333333"}}
