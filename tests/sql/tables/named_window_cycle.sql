-- A window cannot be changed by its own changes.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'esper';
create window W#keepall (k int);
insert into X select k from W;
on X delete from W;
--> error: that is a cycle
