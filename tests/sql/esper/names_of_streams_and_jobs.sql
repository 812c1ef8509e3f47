-- A dotted name is looked up whole and then by its last part, and @Name names the job.
-- source: Weir's specification, derived
SET dialect = 'esper';
CREATE STREAM "shop.Sale" (v INT);
CREATE STREAM Sale (v INT);
@Name('whole') select v as whole from shop.Sale.win:length(1);
select Sale.v as last_part from com.example.Sale#length(1);
INSERT INTO "shop.Sale" VALUES (1);
--> {"whole": 1}
INSERT INTO Sale VALUES (2);
--> {"last_part": 2}
DROP JOB whole;
INSERT INTO "shop.Sale" VALUES (3);
