-- A query is a job that can write to a stream, which another query reads.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM s (k VARCHAR, v INT);
CREATE STREAM totals (total BIGINT, k VARCHAR, note VARCHAR);
CREATE JOB summing AS
insert into totals (k, total) select k, total from s (partition by k store last 2 with sum(v) as total) as p
where $row_status is new;
select * from totals (partition store last 1) as t where $row_status is dead;
INSERT INTO s VALUES ('a', 1), ('a', 2);
--> {"total": 1, "k": "a", "note": null}
DROP JOB summing;
INSERT INTO s VALUES ('a', 3);
