/* The rules of aggregates, and of DISTINCT. */
#include "plan/explain.h"
#include "plan/node_rules.h"
#include "plan/retain.h"

static uint32_t count_aggregate_columns(const Plan *plan) {
    return plan->aggregate.keys.count + plan->aggregate.call_count + WINDOW_COLUMN_COUNT;
}

static bool aggregate_keeps_keys(const Plan *plan) {
    return reports_each_tick(plan->aggregate.reporting) && plan->aggregate.keys.count > 0;
}

static void derive_aggregate(Plan *plan, Columns *columns) {
    const AggregatePlan *aggregate = &plan->aggregate;
    const Plan *input = plan_input(plan);
    bool passes_rows = reports_each_row(aggregate->reporting);
    if (passes_rows) pass_all(columns, input, false);
    for (uint32_t key = 0; key < aggregate->keys.count && !passes_rows; key++) {
        uint32_t column = aggregate->keys.columns[key];
        bool is_bound = aggregate->reporting == REPORT_ON_CLOSE && input->times[column].closes &&
                        input->times[column].lane == input->times[aggregate->time_column].lane;
        pass_column(columns, input, column, is_bound);
    }
    for (uint32_t call = 0; call < aggregate->call_count; call++)
        add_column(columns, aggregate->calls[call].label, aggregate->calls[call].type,
                   (TimeRole){0});
    if (aggregate->reporting == REPORT_BY_WINDOW)
        add_window_columns(columns, &aggregate->shape, input->times[aggregate->time_column]);
    bool is_prompt = reports_each_tick(aggregate->reporting);
    plan->is_changelog =
        is_prompt && !aggregate->options.omits_old_rows && (!passes_rows || input->is_changelog);
    plan->is_delayed |= !is_prompt;
    if (!is_prompt) plan->clock = engine_clock();
}

static Status visit_aggregate(const ColumnVisit *visit, Plan *draft) {
    AggregatePlan *aggregate = &draft->aggregate;
    AggregateCall *calls =
        copy_items(visit, aggregate->calls, aggregate->call_count, sizeof *calls);
    if (!calls) return fail_memory(visit->planner->error);
    for (AggregateCall *call = calls; call < calls + aggregate->call_count; call++)
        TRY(visit_exprs(visit, call->inputs, call->input_count, &call->inputs));
    aggregate->calls = calls;
    if (aggregate->reporting >= REPORT_ON_CLOSE) visit_column(visit, &aggregate->time_column);
    return visit_list(visit, &aggregate->keys);
}

static void describe_aggregate(const Plan *plan, Buffer *out) {
    static const char *const names[] = {
        [REPORT_CHANGES] = "changelog aggregate", [REPORT_TOUCHED] = "touched-groups aggregate",
        [REPORT_TOTALS] = "row-totals aggregate", [REPORT_RUNNING] = "running aggregate",
        [REPORT_AT_END] = "final aggregate",      [REPORT_ON_CLOSE] = "window aggregate",
        [REPORT_BY_WINDOW] = "window aggregate",
    };
    const AggregatePlan *aggregate = &plan->aggregate;
    buffer_append_string(out, names[aggregate->reporting]);
    if (aggregate->reporting == REPORT_BY_WINDOW)
        describe_shape(plan_input(plan), aggregate->time_column, &aggregate->shape, out);
    describe_columns(plan_input(plan), " by", aggregate->keys, out);
    if (aggregate->options.keeps_groups) buffer_append_string(out, ", keeping empty groups");
    if (aggregate->options.restarts_each_tick) buffer_append_string(out, ", afresh in each tick");
    if (aggregate->call_count > 0) buffer_append_char(out, ':');
    for (uint32_t index = 0; index < aggregate->call_count; index++) {
        describe_separator(index, out);
        buffer_append_string(out, aggregate->calls[index].label);
    }
}

static bool outgrows_window(const AggregatePlan *aggregate) {
    for (const AggregateCall *call = aggregate->calls;
         call < aggregate->calls + aggregate->call_count; call++)
        if (aggregate_call_ignores_retractions(call) && aggregate_call_grows(call, false))
            return true;
    return false;
}

static void describe_aggregate_state(const Plan *plan, Buffer *out) {
    const AggregatePlan *aggregate = &plan->aggregate;
    const AggregateCall *growing = NULL;
    for (uint32_t index = 0; index < aggregate->call_count && !growing; index++)
        if (aggregate_call_grows(&aggregate->calls[index], plan_input(plan)->is_changelog))
            growing = &aggregate->calls[index];

    bool is_bounded = is_retained(plan) && !outgrows_window(aggregate);
    if (aggregate->reporting == REPORT_BY_WINDOW && aggregate->shape.kind == WINDOW_SESSION)
        describe_timed(plan, aggregate->time_column, "one group for each open session",
                       "reaches its end", out);
    else if (aggregate->reporting >= REPORT_ON_CLOSE)
        describe_timed(plan, aggregate->time_column, "one group for each key in each open window",
                       "reaches the window's end", out);
    else if (aggregate->options.restarts_each_tick)
        buffer_append_string(out, "the groups of one tick");
    else if (aggregate->keys.count > 0 && !aggregate->options.keeps_groups && is_bounded)
        buffer_append_string(out, "one group for each key that has rows in the window");
    else if (aggregate->keys.count > 0)
        describe_kept(plan, "one group for each key", out);
    else if (growing && !is_bounded)
        describe_kept(plan, "one group", out);
    else
        buffer_append_string(out, "one group");
    if (growing) buffer_format(out, "; %s grows with a group's rows", growing->label);
}

const NodeRules AGGREGATE_RULES = {
    .passes_columns = true,
    .count_own_columns = count_aggregate_columns,
    .keeps_keys = aggregate_keeps_keys,
    .derive = derive_aggregate,
    .visit = visit_aggregate,
    .describe = describe_aggregate,
    .describe_state = describe_aggregate_state,
};

static bool distinct_keeps_keys(const Plan *plan) {
    (void)plan;
    return true;
}

static Status visit_distinct(const ColumnVisit *visit, Plan *draft) {
    return visit_list(visit, &draft->distinct_columns);
}

static void describe_distinct(const Plan *plan, Buffer *out) {
    describe_columns(plan, "distinct", plan->distinct_columns, out);
}

static void describe_distinct_state(const Plan *plan, Buffer *out) {
    describe_kept(plan, "each distinct row", out);
}

const NodeRules DISTINCT_RULES = {
    .passes_columns = true,
    .keeps_keys = distinct_keeps_keys,
    .derive = derive_unchanged,
    .visit = visit_distinct,
    .describe = describe_distinct,
    .describe_state = describe_distinct_state,
};
