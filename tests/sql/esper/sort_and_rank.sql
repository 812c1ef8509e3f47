-- Null is least, the oldest of a tie leaves, and rank replaces a key even by a worse event.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
select irstream k as sorted, v from T#sort(2, v);
select irstream k as ranked, v from T(v is not null)#rank(k, 2, v desc);
INSERT INTO T VALUES ('a', 5);
--> {"ranked": "a", "v": 5}
--> {"sorted": "a", "v": 5}
INSERT INTO T VALUES ('b', 5);
--> {"ranked": "b", "v": 5}
--> {"sorted": "b", "v": 5}
INSERT INTO T VALUES ('c', 5);
--> {"$op": "-", "ranked": "a", "v": 5}
--> {"ranked": "c", "v": 5}
--> {"$op": "-", "sorted": "a", "v": 5}
--> {"sorted": "c", "v": 5}
INSERT INTO T VALUES ('d', NULL);
--> {"$op": "-", "sorted": "b", "v": 5}
--> {"sorted": "d", "v": null}
INSERT INTO T VALUES ('b', 1);
--> {"$op": "-", "ranked": "b", "v": 5}
--> {"ranked": "b", "v": 1}
--> {"$op": "-", "sorted": "c", "v": 5}
--> {"sorted": "b", "v": 1}
INSERT INTO T VALUES ('e', 0);
--> {"$op": "-", "ranked": "e", "v": 0}
--> {"ranked": "e", "v": 0}
--> {"$op": "-", "sorted": "b", "v": 1}
--> {"sorted": "e", "v": 0}
