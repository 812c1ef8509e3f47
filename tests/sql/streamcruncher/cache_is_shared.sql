-- A later query with the same subquery sees the older cache and its reload. It goes with the last.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM mails (sender VARCHAR);
CREATE TABLE friends (name VARCHAR);
CREATE JOB early AS select sender as early
from mails (partition store latest 1 where sender in (select name from friends)) as m
where m.$row_status is new;
ADVANCE CLOCK TO 1800000;
INSERT INTO friends VALUES ('ada');
CREATE JOB late AS select sender as late
from mails (partition store latest 1 where sender in (select name from friends)) as m
where m.$row_status is new;
CREATE JOB other AS select sender as other
from mails (partition store latest 1 where sender in (select f.name from friends f)) as m
where m.$row_status is new;
INSERT INTO mails VALUES ('ada');
--> {"other": "ada"}
DROP JOB other;
DROP JOB early;
ADVANCE CLOCK TO 3600000;
INSERT INTO friends VALUES ('bob');
INSERT INTO mails VALUES ('ada'), ('bob');
--> {"late": "ada"}
DROP JOB late;
SHOW JOBS;
select sender from mails (partition store latest 1 where sender in (select name from friends)) as m
where m.$row_status is new;
INSERT INTO mails VALUES ('bob');
--> {"sender": "bob"}
