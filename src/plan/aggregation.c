/* Plans GROUP BY and DISTINCT. A projection computes the keys and the calls' inputs, and the kind
 * of input then decides when groups are reported.
 *
 * An aggregate that groups a window function's rows by their window takes that function over, if
 * nothing else needs the window's columns. An event then updates one accumulator, however many
 * windows hold it. */
#include "plan/builder.h"
#include "plan/conjuncts.h"

/* The projection in front of an aggregate, as it is gathered. */
typedef struct {
    const Expr **values;
    const char **names;
    uint32_t count;
} Inputs;

static Status add_input(Planner *planner, Inputs *inputs, const Expr *value, bool may_share,
                        uint32_t *column) {
    for (*column = 0; may_share && *column < inputs->count; ++*column)
        if (expr_equal(inputs->values[*column], value) && !expr_is_volatile(value))
            return STATUS_OK;
    inputs->values = arena_extend(planner->arena, inputs->values, inputs->count, sizeof(Expr *));
    inputs->names = arena_extend(planner->arena, inputs->names, inputs->count, sizeof(char *));
    if (!inputs->values || !inputs->names) return fail_memory(planner->error);
    *column = inputs->count++;
    inputs->values[*column] = value;
    return expr_label(planner, value, &inputs->names[*column]);
}

/* A copy of the calls that reads its inputs from the projection. */
static Status add_calls(Planner *planner, Inputs *inputs, AggregatePlan *aggregate) {
    AggregateCall *calls =
        arena_copy(planner->arena, aggregate->calls, aggregate->call_count, sizeof *calls);
    if (!calls) return fail_memory(planner->error);
    for (AggregateCall *call = calls; call < calls + aggregate->call_count; call++) {
        call->inputs = arena_copy(planner->arena, call->inputs, call->input_count, sizeof(Expr *));
        if (!call->inputs) return fail_memory(planner->error);
        for (uint32_t index = 0; index < call->input_count; index++) {
            const Expr **input = &call->inputs[index];
            uint32_t column;
            TRY(add_input(planner, inputs, *input, true, &column));
            TRY(expr_column(&planner->exprs, column, inputs->names[column], (*input)->type, input));
        }
    }
    aggregate->calls = calls;
    return STATUS_OK;
}

/* An aggregate as it was asked for. Its keys and its calls' inputs are expressions over `input`. */
typedef struct {
    const Plan *input;
    const Expr *const *keys;
    uint32_t key_count;
    const AggregateCall *calls;
    uint32_t call_count;
} Grouping;

/* Builds the projection, whose first columns are the keys, and the aggregate's settings but for
 * how it reports. `time`, if given, becomes its time column. */
static Status project_inputs(Planner *planner, const Grouping *grouping, const Expr *time,
                             AggregatePlan *aggregate, const Plan **projection) {
    *aggregate = (AggregatePlan){.calls = grouping->calls, .call_count = grouping->call_count};
    Inputs inputs = {0};
    uint32_t column;
    for (uint32_t key = 0; key < grouping->key_count; key++)
        TRY(add_input(planner, &inputs, grouping->keys[key], false, &column));
    TRY(first_columns(planner, grouping->key_count, &aggregate->keys));
    TRY(add_calls(planner, &inputs, aggregate));
    if (time) TRY(add_input(planner, &inputs, time, true, &aggregate->time_column));
    return plan_project(planner, grouping->input, inputs.values, inputs.names, inputs.count,
                        projection);
}

/* Which of the window's three columns `key` is, or -1. */
static int window_column_of(const Plan *window, const Expr *key) {
    uint32_t width = plan_input(window)->schema.count;
    return key->kind == EXPR_COLUMN && key->column >= width ? (int)(key->column - width) : -1;
}

static bool has_key(const Grouping *grouping, uint32_t column) {
    for (uint32_t key = 0; key < grouping->key_count; key++)
        if (grouping->keys[key]->kind == EXPR_COLUMN && grouping->keys[key]->column == column)
            return true;
    return false;
}

static bool keys_suit_window(const Grouping *grouping) {
    const WindowPlan *window = &grouping->input->window;
    uint32_t width = plan_input(grouping->input)->schema.count;
    bool is_session = window->shape.kind == WINDOW_SESSION;
    bool names_window = false;
    for (uint32_t index = 0; index < grouping->key_count; index++) {
        const Expr *key = grouping->keys[index];
        int bound = window_column_of(grouping->input, key);
        bool is_plain =
            is_session ? column_list_names(window->partition, key) : names_only(key, 0, width);
        if (bound < 0 && !is_plain) return false;
        names_window |= bound > WINDOW_START ||
                        (bound == WINDOW_START && window->shape.kind != WINDOW_CUMULATE);
    }
    for (uint32_t index = 0; index < window->partition.count; index++)
        if (!has_key(grouping, window->partition.columns[index])) return false;
    return names_window;
}

static bool can_take_over_window(const Grouping *grouping) {
    if (grouping->input->kind != PLAN_WINDOW) return false;
    uint32_t width = plan_input(grouping->input)->schema.count;
    for (uint32_t call = 0; call < grouping->call_count; call++)
        for (uint32_t index = 0; index < grouping->calls[call].input_count; index++)
            if (!names_only(grouping->calls[call].inputs[index], 0, width)) return false;
    return keys_suit_window(grouping);
}

static Status take_over_window(Planner *planner, const Grouping *grouping, const Plan **out) {
    const Plan *window = grouping->input;
    uint32_t count = grouping->key_count + grouping->call_count;
    const Expr **keys = arena_allocate(planner->arena, grouping->key_count, sizeof(Expr *));
    uint32_t *outputs = arena_allocate(planner->arena, count, sizeof *outputs);
    if (!keys || !outputs) return fail_memory(planner->error);
    Grouping plain = {plan_input(window), keys, 0, grouping->calls, grouping->call_count};
    for (uint32_t key = 0; key < grouping->key_count; key++) {
        outputs[key] = plain.key_count;
        if (window_column_of(window, grouping->keys[key]) < 0)
            keys[plain.key_count++] = grouping->keys[key];
    }
    for (uint32_t key = 0; key < grouping->key_count; key++) {
        int bound = window_column_of(window, grouping->keys[key]);
        if (bound >= 0) outputs[key] = plain.key_count + plain.call_count + (uint32_t)bound;
    }
    for (uint32_t call = 0; call < grouping->call_count; call++)
        outputs[grouping->key_count + call] = plain.key_count + call;

    const Expr *time;
    Plan aggregate = {.kind = PLAN_AGGREGATE};
    TRY(plan_column(planner, plain.input, window->window.time_column, &time));
    TRY(project_inputs(planner, &plain, time, &aggregate.aggregate, out));
    aggregate.aggregate.reporting = REPORT_BY_WINDOW;
    aggregate.aggregate.shape = window->window.shape;
    TRY(plan_derive_over(planner, *out, aggregate, out));
    return plan_pick(planner, *out, (ColumnList){outputs, count}, out);
}

Reporting choose_reporting(const Planner *planner, const Plan *input, ColumnList keys,
                           uint32_t *time_column) {
    bool is_final = input->is_finite && !input->is_changelog && planner->finality != FINAL_NEVER;
    Reporting reporting = is_final ? REPORT_AT_END : REPORT_CHANGES;
    for (uint32_t key = 0; key < keys.count; key++) {
        TimeRole role = input->times[keys.columns[key]];
        bool closes_sooner = reporting != REPORT_ON_CLOSE ||
                             role.closing_delay < input->times[*time_column].closing_delay;
        if (!role.closes || !closes_sooner) continue;
        reporting = REPORT_ON_CLOSE;
        *time_column = keys.columns[key];
    }
    return reporting;
}

static Status plan_first_seen(Planner *planner, const Plan *input, const Plan **out) {
    Plan distinct = {.kind = PLAN_DISTINCT};
    TRY(first_columns(planner, input->schema.count, &distinct.distinct_columns));
    return plan_derive_over(planner, input, distinct, out);
}

/* Restates a grouping over what a projection that only picks columns reads. */
static Status look_through_projection(Planner *planner, Grouping *grouping) {
    const ProjectPlan *project = &grouping->input->project;
    for (uint32_t index = 0; index < project->count; index++)
        if (project->values[index]->kind == EXPR_CALL) return STATUS_OK;
    const Expr **keys = arena_allocate(planner->arena, grouping->key_count, sizeof(Expr *));
    AggregateCall *calls =
        arena_copy(planner->arena, grouping->calls, grouping->call_count, sizeof *calls);
    if (!keys || !calls) return fail_memory(planner->error);
    for (uint32_t key = 0; key < grouping->key_count; key++)
        TRY(expr_substitute(&planner->exprs, grouping->keys[key], project->values, &keys[key]));
    for (AggregateCall *call = calls; call < calls + grouping->call_count; call++) {
        call->inputs = arena_copy(planner->arena, call->inputs, call->input_count, sizeof(Expr *));
        if (!call->inputs) return fail_memory(planner->error);
        for (uint32_t index = 0; index < call->input_count; index++)
            TRY(expr_substitute(&planner->exprs, call->inputs[index], project->values,
                                &call->inputs[index]));
    }
    *grouping = (Grouping){plan_input(grouping->input), keys, grouping->key_count, calls,
                           grouping->call_count};
    return STATUS_OK;
}

Status plan_aggregate(Planner *planner, const Plan *input, const Expr *const *keys,
                      uint32_t key_count, const AggregateCall *calls, uint32_t call_count,
                      const Plan **out) {
    Grouping grouping = {input, keys, key_count, calls, call_count};
    if (input->kind == PLAN_PROJECT) TRY(look_through_projection(planner, &grouping));
    if (can_take_over_window(&grouping)) return take_over_window(planner, &grouping, out);

    Plan aggregate = {.kind = PLAN_AGGREGATE};
    TRY(project_inputs(planner, &grouping, NULL, &aggregate.aggregate, &input));
    aggregate.aggregate.reporting = choose_reporting(planner, input, aggregate.aggregate.keys,
                                                     &aggregate.aggregate.time_column);
    bool never_retracts = call_count == 0 && key_count > 0 && !input->is_changelog;
    if (never_retracts && aggregate.aggregate.reporting != REPORT_ON_CLOSE)
        return plan_first_seen(planner, input, out);
    return plan_derive_over(planner, input, aggregate, out);
}

/* Builds a projection that has all of the input's columns, and then the keys and the calls' inputs.
 */
static Status project_with_rows(Planner *planner, const Grouping *grouping,
                                AggregatePlan *aggregate, const Plan **projection) {
    *aggregate = (AggregatePlan){.calls = grouping->calls, .call_count = grouping->call_count};
    Inputs inputs = {0};
    const Expr **columns;
    uint32_t column;
    TRY(plan_columns(planner, grouping->input, 0, &columns));
    for (uint32_t index = 0; index < grouping->input->schema.count; index++)
        TRY(add_input(planner, &inputs, columns[index], false, &column));
    for (uint32_t key = 0; key < grouping->key_count; key++) {
        TRY(add_input(planner, &inputs, grouping->keys[key], true, &column));
        TRY(column_list_add(planner, &aggregate->keys, column));
    }
    TRY(add_calls(planner, &inputs, aggregate));
    return plan_project(planner, grouping->input, inputs.values, inputs.names, inputs.count,
                        projection);
}

/* Keeps the first `width` columns and the results. */
static Status drop_computed_inputs(Planner *planner, uint32_t width, const Plan **aggregate) {
    uint32_t call_count = (*aggregate)->aggregate.call_count;
    uint32_t dropped = plan_input(*aggregate)->schema.count - width;
    uint32_t *columns = arena_allocate(planner->arena, width + call_count, sizeof *columns);
    if (!columns) return fail_memory(planner->error);
    for (uint32_t column = 0; column < width + call_count; column++)
        columns[column] = column < width ? column : column + dropped;
    return plan_pick(planner, *aggregate, (ColumnList){columns, width + call_count}, aggregate);
}

Status plan_report(Planner *planner, const Plan *input, const AggregateReport *report,
                   const Plan **out) {
    Grouping grouping = {input, report->keys, report->key_count, report->calls, report->call_count};
    bool passes_rows = reports_each_row(report->reporting);
    Plan draft = {.kind = PLAN_AGGREGATE};
    TRY(passes_rows ? project_with_rows(planner, &grouping, &draft.aggregate, out)
                    : project_inputs(planner, &grouping, NULL, &draft.aggregate, out));
    draft.aggregate.reporting = report->reporting;
    draft.aggregate.options = report->options;
    draft.aggregate.always_has_row = report->always_has_row;
    TRY(plan_derive_over(planner, *out, draft, out));
    return passes_rows ? drop_computed_inputs(planner, input->schema.count, out) : STATUS_OK;
}

Status plan_distinct(Planner *planner, const Plan *input, const Plan **out) {
    if (!input->is_changelog) return plan_first_seen(planner, input, out);
    Plan aggregate = {PLAN_AGGREGATE, .aggregate.reporting = REPORT_CHANGES};
    TRY(first_columns(planner, input->schema.count, &aggregate.aggregate.keys));
    return plan_derive_over(planner, input, aggregate, out);
}
