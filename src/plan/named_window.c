#include "plan/named_window.h"

#include "plan/builder.h"

Status plan_window_inbox(Planner *planner, Relation *table, bool takes_retractions,
                         const Plan **out) {
    Relation *inbox;
    TRY(relation_new(table->arena->memory, RELATION_STREAM, table->name, &inbox, planner->error));
    Status status = relation_pin(inbox, table->arena, planner->error);
    relation_release(inbox);
    TRY(status);
    inbox->schema = table->schema; /* whatever reads or writes the inbox holds the table too */
    inbox->stream.is_signed = takes_retractions;
    table->table.inbox = inbox;

    Plan scan = {PLAN_SCAN, .scan = {inbox, .is_live = takes_retractions}};
    TRY(first_columns(planner, inbox->schema.count, &scan.scan.fields));
    return plan_derive(planner, &scan, out);
}

Status plan_window_keeper(Planner *planner, Relation *table, const Plan *kept, Command *out) {
    ColumnList columns;
    out->kind = COMMAND_MATERIALIZE;
    out->relation = table;
    out->creates_relation = true;
    out->name = table->name;
    out->writing = WRITE_REPLACE;
    TRY(first_columns(planner, table->schema.count, &columns));
    return plan_pick(planner, kept, columns, &out->plan);
}
