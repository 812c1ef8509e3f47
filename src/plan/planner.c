#include "plan/planner.h"

#include <assert.h>

#include "base/limits.h"
#include "plan/node_rules.h"

/* Running a plan recurses once for each level. */
enum { MAX_PLAN_HEIGHT = 4 * MAX_DEPTH };

static void inherit(Plan *plan) {
    plan->clock = engine_clock();
    plan->reads_clock = false;
    plan->time_options = (TimeOptions){0};
    plan->height = 1;
    plan->node_count = 1;
    plan->is_finite = true;
    plan->is_stored = true;
    plan->is_changelog = false;
    plan->is_windowed = false;
    plan->is_delayed = false;
    plan->may_be_undecoded = false;
    for (uint32_t index = 0; index < plan->input_count; index++) {
        const Plan *input = plan->inputs[index];
        TimeOptions *time = &plan->time_options;
        time->idle_timeout_us = max_i64(time->idle_timeout_us, input->time_options.idle_timeout_us);
        time->max_jump_us = max_i64(time->max_jump_us, input->time_options.max_jump_us);
        if (input->clock.lane == LANE_EVENT_CLOCK) plan->clock = input->clock;
        plan->height = max_u32(plan->height, input->height + 1);
        plan->node_count += input->node_count;
        plan->is_finite &= input->is_finite;
        plan->is_stored &= input->is_stored;
        plan->is_changelog |= input->is_changelog;
        plan->is_windowed |= input->is_windowed;
        plan->is_delayed |= input->is_delayed;
        plan->may_be_undecoded |= input->may_be_undecoded;
    }
    plan->may_be_undecoded &= node_rules(plan)->passes_undecoded;
}

static size_t most_columns(const Plan *plan) {
    size_t count = plan->input_count > 0 ? plan_input(plan)->schema.count : 0;
    const NodeRules *rules = node_rules(plan);
    return rules->count_own_columns ? count + rules->count_own_columns(plan) : count;
}

Status plan_derive(Planner *planner, const Plan *draft, const Plan **out) {
    Arena *arena = planner->arena;
    Plan *plan = arena_copy(arena, draft, 1, sizeof *plan);
    if (!plan) return fail_memory(planner->error);
    plan->inputs = arena_copy(arena, draft->inputs, draft->input_count, sizeof(Plan *));
    Columns columns = {
        .fields = arena_allocate(arena, most_columns(draft), sizeof(Field)),
        .times = arena_allocate(arena, most_columns(draft), sizeof(TimeRole)),
    };
    if (!plan->inputs || !columns.fields || !columns.times) return fail_memory(planner->error);

    inherit(plan);
    if (plan->height > MAX_PLAN_HEIGHT)
        return fail(planner->error, STATUS_LIMIT, "query is nested too deeply (limit %d operators)",
                    MAX_PLAN_HEIGHT);
    if (plan->node_count > MAX_OPERATORS)
        return fail(planner->error, STATUS_LIMIT, "query is too large (limit %d operators)",
                    MAX_OPERATORS);
    const NodeRules *rules = node_rules(plan);
    rules->derive(plan, &columns);
    assert(columns.count <= most_columns(plan));
    bool keeps_keys = rules->keeps_keys && rules->keeps_keys(plan) && !plan->is_windowed;
    plan->is_windowed &= plan->is_changelog;
    plan->state_ttl_us = keeps_keys && !plan->is_finite ? planner->state_ttl_us : 0;
    plan->schema = (Schema){columns.fields, columns.count};
    plan->times = columns.times;
    *out = plan;
    return STATUS_OK;
}

Status plan_derive_over(Planner *planner, const Plan *input, Plan draft, const Plan **out) {
    draft.inputs = &input;
    draft.input_count = 1;
    return plan_derive(planner, &draft, out);
}

bool plan_is_volatile(const Plan *plan) {
    for (uint32_t index = 0; plan->kind == PLAN_PROJECT && index < plan->project.count; index++)
        if (expr_is_volatile(plan->project.values[index])) return true;
    return plan->kind == PLAN_FILTER && expr_is_volatile(plan->condition);
}

Status plan_column(Planner *planner, const Plan *plan, uint32_t column, const Expr **out) {
    return expr_column(&planner->exprs, column, plan_name(plan, column), plan_type(plan, column),
                       out);
}

Status plan_columns(Planner *planner, const Plan *plan, uint32_t extra, const Expr ***out) {
    uint32_t count = plan->schema.count;
    const Expr **values = arena_zeroed(planner->arena, (size_t)count + extra, sizeof(Expr *));
    if (!values) return fail_memory(planner->error);
    for (uint32_t column = 0; column < count; column++)
        TRY(plan_column(planner, plan, column, &values[column]));
    *out = values;
    return STATUS_OK;
}

Status first_columns(Planner *planner, uint32_t count, ColumnList *out) {
    uint32_t *columns = arena_allocate(planner->arena, count, sizeof *columns);
    if (!columns) return fail_memory(planner->error);
    for (uint32_t column = 0; column < count; column++)
        columns[column] = column;
    *out = (ColumnList){columns, count};
    return STATUS_OK;
}

Status column_list_add(Planner *planner, ColumnList *list, uint32_t column) {
    uint32_t *columns = arena_allocate(planner->arena, list->count + 1, sizeof *columns);
    if (!columns) return fail_memory(planner->error);
    if (list->count > 0) memcpy(columns, list->columns, list->count * sizeof *columns);
    columns[list->count] = column;
    *list = (ColumnList){columns, list->count + 1};
    return STATUS_OK;
}

bool column_list_names(ColumnList list, const Expr *value) {
    for (uint32_t index = 0; value->kind == EXPR_COLUMN && index < list.count; index++)
        if (list.columns[index] == value->column) return true;
    return false;
}
