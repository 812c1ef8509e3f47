-- prev counts within a batch or from the best, and sees events that where hides.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (v INT);
select v as batched, prev(v) as before, prevtail(v) as tail, prevcount(v) as n from T(v > 0)#length_batch(3);
select v as sorted, prev(0, v) as best, prev(1, v) as runner_up from T(v > 0)#sort(2, v desc);
select irstream v as slid, prev(1, v) as p, prevtail(1, v) as q, prior(2, v) as r from T(v > 0)#length(2) where v != 2;
INSERT INTO T VALUES (3);
--> {"sorted": 3, "best": 3, "runner_up": null}
--> {"slid": 3, "p": null, "q": null, "r": null}
INSERT INTO T VALUES (0);
INSERT INTO T VALUES (2);
--> {"sorted": 2, "best": 3, "runner_up": 2}
INSERT INTO T VALUES (5);
--> {"batched": 3, "before": null, "tail": 3, "n": 3}
--> {"batched": 2, "before": 3, "tail": 3, "n": 3}
--> {"batched": 5, "before": 2, "tail": 3, "n": 3}
--> {"sorted": 5, "best": 5, "runner_up": 3}
--> {"$op": "-", "slid": 3, "p": null, "q": null, "r": null}
--> {"slid": 5, "p": 2, "q": 5, "r": 3}
INSERT INTO T VALUES (4);
--> {"sorted": 4, "best": 5, "runner_up": 4}
--> {"slid": 4, "p": 5, "q": 4, "r": 2}
