/* The events are split into steps and joined with the table. Each pair then picks its branch, and
 * becomes a row for WRITE_MERGE:
 *
 *   events | table | matched | branch    ->    the row as it is | as it will be | Writing
 */
#include "plan/table_change.h"

#include "plan/builder.h"
#include "plan/joining.h"
#include "plan/live.h"
#include "plan/split.h"

static Status number(Planner *planner, int64_t value, const Expr **out) {
    return expr_constant(&planner->exprs, type_of(TYPE_BIGINT), value_integer(value), out);
}

static Status is_not_null(Planner *planner, const Expr *value, const Expr **out) {
    TRY(expr_call(&planner->exprs, "is_null", &value, 1, &value));
    return expr_call(&planner->exprs, "not", &value, 1, out);
}

/* The input's columns, and then one more. */
static Status append_column(Planner *planner, const Plan **plan, const Expr *value,
                            const char *name) {
    uint32_t count = (*plan)->schema.count;
    const Expr **values;
    const char **names = arena_allocate(planner->arena, count + 1, sizeof(char *));
    if (!names) return fail_memory(planner->error);
    TRY(plan_columns(planner, *plan, 1, &values));
    for (uint32_t column = 0; column < count; column++)
        names[column] = plan_name(*plan, column);
    values[count] = value;
    names[count] = name;
    return plan_project(planner, *plan, values, names, count + 1, plan);
}

/* Whether some branch takes every pair that is matched, or else every one that is not. */
static bool takes_all(const TableChange *change, bool matched) {
    for (uint32_t index = 0; index < change->branch_count; index++) {
        const ChangeBranch *branch = &change->branches[index];
        if (!branch->condition && (branch->kind != CHANGE_INSERT) == matched) return true;
    }
    return false;
}

static bool inserts(const TableChange *change) {
    for (uint32_t index = 0; index < change->branch_count; index++)
        if (change->branches[index].kind == CHANGE_INSERT) return true;
    return false;
}

/* Gives the events' columns, the table's, and one that is NULL if the event matched no row. */
static Status probe(Planner *planner, const TableChange *change, const Plan **out) {
    JoinRequest request = {.preserves[LEFT] = inserts(change),
                           .condition = change->condition,
                           .meeting = MEET_AFTER_RIGHT};
    const Plan **table = &request.inputs[RIGHT];
    const Expr *one;
    TRY(require_events(planner, change->events, "a change to a table"));
    TRY(plan_split(planner, change->events, (SplitPlan){.takes_steps = true},
                   &request.inputs[LEFT]));
    TRY(plan_scan(planner, change->table, table));
    TRY(plan_follow_tables(planner, *table, table));
    TRY(number(planner, 1, &one));
    TRY(append_column(planner, table, one, "matched"));
    return plan_join(planner, &request, out);
}

static Status branch_fits(Planner *planner, const ChangeBranch *branch, const Expr *mark,
                          const Expr **out) {
    TRY(branch->kind == CHANGE_INSERT ? expr_call(&planner->exprs, "is_null", &mark, 1, out)
                                      : is_not_null(planner, mark, out));
    if (!branch->condition) return STATUS_OK;
    return expr_call(&planner->exprs, "and", (const Expr *[]){*out, branch->condition}, 2, out);
}

/* Adds the number of each pair's branch, and drops the pairs that have none. */
static Status choose_branch(Planner *planner, const TableChange *change, const Plan **plan,
                            const Expr **chosen) {
    uint32_t count = 2 * change->branch_count;
    const Expr **cases = arena_allocate(planner->arena, count + 1, sizeof(Expr *));
    if (!cases) return fail_memory(planner->error);
    const Expr *mark;
    TRY(plan_column(planner, *plan, (*plan)->schema.count - 1, &mark));
    for (uint32_t at = 0; at < count; at += 2) {
        TRY(branch_fits(planner, &change->branches[at / 2], mark, &cases[at]));
        TRY(number(planner, at / 2, &cases[at + 1]));
    }
    TRY(expr_constant(&planner->exprs, type_of(TYPE_BIGINT), value_null(), &cases[count]));

    TRY(expr_call(&planner->exprs, "case", cases, count + 1, chosen));
    TRY(append_column(planner, plan, *chosen, "branch"));
    TRY(plan_column(planner, *plan, (*plan)->schema.count - 1, chosen));
    if (takes_all(change, true) && (!inserts(change) || takes_all(change, false))) return STATUS_OK;
    const Expr *has_branch;
    TRY(is_not_null(planner, *chosen, &has_branch));
    return plan_filter(planner, *plan, has_branch, plan);
}

/* The one of `options` that belongs to the chosen branch. */
static Status by_branch(Planner *planner, const Expr *chosen, const Expr *const *options,
                        uint32_t count, const Expr **out) {
    bool all_agree = true;
    for (uint32_t index = 1; index < count; index++)
        all_agree &= expr_equal(options[index], options[0]);
    *out = options[0];
    if (all_agree) return STATUS_OK;
    const Expr **cases = arena_allocate(planner->arena, count, 2 * sizeof(Expr *));
    if (!cases) return fail_memory(planner->error);
    const Expr **next = cases;
    *next++ = chosen;
    for (uint32_t index = 0; index < count; index++) {
        if (index + 1 < count) TRY(number(planner, index, next++));
        *next++ = options[index];
    }
    return expr_call(&planner->exprs, "case_of", cases, 2 * count, out);
}

/* `old` serves an insert too, since it is then NULL. */
static Status new_value(Planner *planner, const ChangeBranch *branch, uint32_t column,
                        const Expr *old, const Expr **out) {
    *out = branch->kind == CHANGE_DELETE || !branch->values[column] ? old : branch->values[column];
    if (type_equal((*out)->type, old->type)) return STATUS_OK;
    Status status = expr_cast(&planner->exprs, *out, old->type, CAST_ASSIGN, out);
    if (status != STATUS_OK) error_prefix(planner->error, "column \"%s\": ", old->name);
    return status;
}

static Status project_writes(Planner *planner, const TableChange *change, const Expr *chosen,
                             const Plan **plan) {
    static const Writing writings[] = {[CHANGE_UPDATE] = WRITE_UPDATE,
                                       [CHANGE_DELETE] = WRITE_DELETE,
                                       [CHANGE_INSERT] = WRITE_INSERT};
    uint32_t width = change->table->schema.count;
    uint32_t last = 2 * width;
    uint32_t count = change->branch_count;
    const Expr **values = arena_allocate(planner->arena, last + 1, sizeof(Expr *));
    const char **names = arena_allocate(planner->arena, last + 1, sizeof(char *));
    const Expr **options = arena_allocate(planner->arena, count, sizeof(Expr *));
    if (!values || !names || !options) return fail_memory(planner->error);
    for (uint32_t column = 0; column < width; column++) {
        names[column] = names[width + column] = change->table->schema.fields[column].name;
        TRY(plan_column(planner, *plan, change->events->schema.count + column, &values[column]));
        for (uint32_t index = 0; index < count; index++)
            TRY(new_value(planner, &change->branches[index], column, values[column],
                          &options[index]));
        TRY(by_branch(planner, chosen, options, count, &values[width + column]));
    }
    for (uint32_t index = 0; index < count; index++)
        TRY(number(planner, writings[change->branches[index].kind], &options[index]));
    names[last] = "writing";
    TRY(by_branch(planner, chosen, options, count, &values[last]));
    return plan_project(planner, *plan, values, names, last + 1, plan);
}

Status plan_table_change(Planner *planner, const TableChange *change, Command *out) {
    bool is_certain = change->branch_count == 1 && takes_all(change, true);
    const Expr *chosen = NULL;
    out->kind = COMMAND_WRITE;
    out->relation = change->table;
    out->writing = WRITE_MERGE;
    out->write_options.delivery = DELIVER_AT_ONCE;
    TRY(relation_pin(change->table, planner->arena, planner->error));
    TRY(probe(planner, change, &out->plan));
    if (!is_certain) TRY(choose_branch(planner, change, &out->plan, &chosen));
    return project_writes(planner, change, chosen, &out->plan);
}
