-- Queued rows wait until every query has seen their cause, and each is an event.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'esper';
CREATE STREAM S (v INT);
insert into X select v from S#length_batch(2);
insert into Y select v from X;
select 'y' as q, v from Y;
select 'x' as q, v from X;
select 's' as q, v from S;
INSERT INTO S VALUES (1), (2), (3);
--> {"q": "s", "v": 1}
--> {"q": "s", "v": 2}
--> {"q": "x", "v": 1}
--> {"q": "x", "v": 2}
--> {"q": "y", "v": 1}
--> {"q": "y", "v": 2}
--> {"q": "s", "v": 3}
