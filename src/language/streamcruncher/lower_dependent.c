/* A subquery that is worked out for each row of the outer query, whatever its form. Those rows are
 * numbered and joined to its FROM. Its groups, DISTINCT and LIMIT then count each number apart, and
 * each row of its result ends with the number of the outer row that it is for. */
#include "language/streamcruncher/lower.h"

#define OUTER_ROW "outer row"

Status rql_number_rows(RqlLowering *self, const Plan **plan) {
    const Expr *ordinal;
    uint32_t column;
    TRY(rql_make_per_cycle(self, plan));
    TRY(expr_call(&self->planner->exprs, "row_ordinal", NULL, 0, &ordinal));
    TRY(plan_with_column(self->planner, plan, ordinal, &column));
    self->needs_shares = true;
    return rql_share(self, plan);
}

Status rql_match_numbers(Planner *planner, const Plan *left, const Plan *right, const Expr **out) {
    const Plan *pairs;
    const Expr *numbers[SIDE_COUNT];
    TRY(plan_pairs(planner, left, right, &pairs));
    TRY(plan_column(planner, pairs, left->schema.count - 1, &numbers[LEFT]));
    TRY(plan_column(planner, pairs, pairs->schema.count - 1, &numbers[RIGHT]));
    return expr_call(&planner->exprs, "=", numbers, SIDE_COUNT, out);
}

/* ---- Grouping ---- */

/* Adds a row for each outer one, which no aggregate takes, so that each has a group. */
static Status pad_groups(Select *select, const Plan *outer) {
    Planner *planner = select->planner;
    const Plan *parts[2] = {select->input.plan};
    const Expr *is_real;
    uint32_t mark;
    TRY(expr_constant(&planner->exprs, type_of(TYPE_BOOLEAN), value_boolean(true), &is_real));
    TRY(plan_with_column(planner, &parts[0], is_real, &mark));

    const Expr **values;
    const char **names = arena_allocate(planner->arena, mark + 1, sizeof(char *));
    if (!names) return fail_memory(planner->error);
    TRY(plan_columns(planner, parts[0], 0, &values));
    is_real = values[mark];
    for (uint32_t column = 0; column <= mark; column++) {
        names[column] = plan_name(parts[0], column);
        if (column >= outer->schema.count)
            TRY(expr_constant(&planner->exprs, values[column]->type, value_null(),
                              &values[column]));
    }
    TRY(plan_project(planner, outer, values, names, mark + 1, &parts[1]));

    for (uint32_t call = 0; call < select->call_count; call++)
        TRY(aggregate_call_restrict(&planner->exprs, is_real, &select->calls[call]));
    return plan_union(planner, parts, LENGTH(parts), &select->input.plan);
}

Status rql_group_by_outer(Select *select, const Scope *outer) {
    const Expr **keys;
    if (select->key_count == 0) TRY(pad_groups(select, outer->plan));
    TRY(plan_columns(select->planner, outer->plan, select->key_count, &keys));
    for (uint32_t key = 0; key < select->key_count; key++)
        keys[outer->count + key] = select->keys[key];
    select->keys = select->plain_keys = keys;
    select->key_count += outer->count;
    return STATUS_OK;
}

/* ---- The whole subquery ---- */

/* The outer rows as the subquery sees them. Their number is the last column. */
static Status look_outward(Planner *planner, const Scope *rows, Scope *out) {
    TRY(scope_of(planner, rows->plan, out));
    for (uint32_t column = 0; column < out->count; column++) {
        out->columns[column] = column < rows->count ? rows->columns[column] : (ScopeColumn){0};
        out->columns[column].is_outer = true;
    }
    out->columns[out->count - 1].name = OUTER_ROW;
    return STATUS_OK;
}

Status rql_lower_dependent(RqlLowering *self, const RqlQuery *query, Scope *rows, Subquery *out) {
    Planner *planner = self->planner;
    Scope outer;
    Scope result;
    TRY(rql_number_rows(self, &rows->plan));
    TRY(look_outward(planner, rows, &outer));
    TRY(rql_lower_query(self, query, &outer, &result));
    TRY(rql_make_standing(self, &result.plan));
    result.count--;
    TRY(subquery_of(planner, rows, &result, out));
    return rql_match_numbers(planner, rows->plan, result.plan, &out->condition);
}
