-- is and case match nulls, and the rest spread them.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (a INT, b INT);
select a is b as same, a is not b as differs, a is not null as known, a = null as unknown, min(a, b, 2) as least,
       case a when null then 'none' when b then 'equal' end as kind, coalesce(a, b, 0.5) as widened from T;
INSERT INTO T VALUES (1, 1);
--> {"same": true, "differs": false, "known": true, "unknown": null, "least": 1, "kind": "equal", "widened": 1.0}
INSERT INTO T VALUES (NULL, 1);
--> {"same": false, "differs": true, "known": false, "unknown": null, "least": null, "kind": "none", "widened": 1.0}
INSERT INTO T VALUES (NULL, NULL);
--> {"same": true, "differs": false, "known": false, "unknown": null, "least": null, "kind": "none", "widened": 0.5}
