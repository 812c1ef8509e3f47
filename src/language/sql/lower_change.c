/* UPDATE and DELETE. Each is lowered as a query of its table, so that it can say all that a query
 * can, and whose rows are then written back:
 *
 *   DELETE FROM t WHERE c            SELECT t.* FROM t WHERE c
 *   UPDATE t SET b = x WHERE c       SELECT t.*, x FROM t WHERE c,  and from that (a, b, a, x)
 */
#include "language/sql/lower_command.h"

static Status select_rows(Planner *planner, const SqlStatement *statement, const Relation *table,
                          const Plan **out) {
    uint32_t count = 1 + statement->assignment_count;
    SqlItem *items = arena_zeroed(planner->arena, count, sizeof *items);
    if (!items) return fail_memory(planner->error);
    const Tree star = {.kind = TREE_STAR, .span = statement->name.span};
    items[0].value = &star;
    for (uint32_t index = 1; index < count; index++)
        items[index].value = statement->assignments[index - 1].value;
    SqlFrom from = {.kind = SQL_FROM_NAME, .span = statement->name.span, .name = statement->name};
    SqlQuery query = {
        .kind = SQL_QUERY_SELECT,
        .span = statement->span,
        .select = {.items = items, .item_count = count, .from = &from, .where = statement->where},
    };
    TRY(lower_output(planner, &query, out));
    if ((*out)->schema.count == table->schema.count + statement->assignment_count) return STATUS_OK;
    return fail(planner->error, STATUS_SYNTAX, "SET must give each column one value");
}

static Status assign_columns(Planner *planner, const SqlStatement *statement, const Relation *table,
                             const Plan *selected, const Expr **new_values) {
    Error *error = planner->error;
    for (uint32_t index = 0; index < statement->assignment_count; index++) {
        const SqlAssignment *assignment = &statement->assignments[index];
        uint32_t column;
        TRY(find_column(table, &assignment->column, &column, error));
        if (new_values[column])
            return fail_at(error, assignment->column.span, STATUS_DUPLICATE,
                           "column \"%s\" is set twice", assignment->column.text);
        Status status = convert_selected(planner, selected, table->schema.count + index,
                                         &table->schema.fields[column], &new_values[column]);
        TRY(error_locate(error, assignment->value->span, status));
    }
    return STATUS_OK;
}

static Status pair_old_with_new(Planner *planner, const SqlStatement *statement,
                                const Relation *table, const Plan **plan) {
    uint32_t width = table->schema.count;
    const Expr **values = arena_zeroed(planner->arena, width, 2 * sizeof(Expr *));
    const char **names = arena_allocate(planner->arena, width, 2 * sizeof(char *));
    if (!values || !names) return fail_memory(planner->error);
    const Expr **new_values = values + width;
    TRY(assign_columns(planner, statement, table, *plan, new_values));
    for (uint32_t column = 0; column < width; column++) {
        TRY(plan_column(planner, *plan, column, &values[column]));
        if (!new_values[column]) new_values[column] = values[column];
        names[column] = names[width + column] = table->schema.fields[column].name;
    }
    return plan_project(planner, *plan, values, names, 2 * width, plan);
}

Status lower_change(Planner *planner, const SqlStatement *statement, Command *out) {
    TRY(find_target(planner, &statement->name, &out->relation));
    TRY(find_relation_of_kind(planner, &statement->name, RELATION_TABLE, &out->relation));
    out->kind = COMMAND_WRITE;
    out->writing = statement->kind == SQL_UPDATE ? WRITE_UPDATE : WRITE_DELETE;
    TRY(select_rows(planner, statement, out->relation, &out->plan));
    if (out->writing == WRITE_DELETE) return STATUS_OK;
    return pair_old_with_new(planner, statement, out->relation, &out->plan);
}
