/* The rules of the nodes that look at rows in some order: sort, Top-N and OVER. */
#include <inttypes.h>

#include "plan/explain.h"
#include "plan/node_rules.h"
#include "plan/retain.h"

static void derive_sort(Plan *plan, Columns *columns) {
    const SortKey *first = &plan->sort.order.keys[0];
    pass_all(columns, plan_input(plan), false);
    columns->times[first->column].is_ordered = !first->descending && first->nulls_first;
    plan->is_delayed = true;
    plan->clock = engine_clock();
}

static Status visit_sort(const ColumnVisit *visit, Plan *draft) {
    return visit_order(visit, &draft->sort.order);
}

static void describe_sort(const Plan *plan, Buffer *out) {
    buffer_append_string(out, plan->sort.range.count == ALL_ROWS ? "sort" : "sort first");
    describe_range(plan->sort.range, out);
    describe_order(plan, " by", plan->sort.order, out);
}

static void describe_sort_state(const Plan *plan, Buffer *out) {
    if (plan->sort.range.count == ALL_ROWS)
        describe_kept(plan, "every row", out);
    else
        buffer_format(out, "the best %" PRIu64 " rows", range_end(plan->sort.range));
}

const NodeRules SORT_RULES = {
    .passes_columns = true,
    .derive = derive_sort,
    .visit = visit_sort,
    .describe = describe_sort,
    .describe_state = describe_sort_state,
};

static bool top_n_keeps_keys(const Plan *plan) {
    return plan->top_n.reporting == REPORT_CHANGES && plan->top_n.partition.count > 0;
}

static void derive_top_n(Plan *plan, Columns *columns) {
    const TopNPlan *top = &plan->top_n;
    const Plan *input = plan_input(plan);
    if (top->reporting == REPORT_ON_CLOSE)
        pass_window_bounds(columns, input, top->time_column, input->times[top->time_column].lane);
    else
        pass_all(columns, input, false);
    if (top->adds_rank) add_column(columns, "rank", type_of(TYPE_BIGINT), (TimeRole){0});
    plan->is_changelog = top->reporting == REPORT_CHANGES;
    plan->is_delayed = true;
    if (!plan->is_changelog) plan->clock = engine_clock();
}

static Status visit_top_n(const ColumnVisit *visit, Plan *draft) {
    TopNPlan *top = &draft->top_n;
    if (top->reporting == REPORT_ON_CLOSE) visit_column(visit, &top->time_column);
    TRY(visit_list(visit, &top->partition));
    return visit_order(visit, &top->order);
}

static void describe_top_n(const Plan *plan, Buffer *out) {
    static const char *const kinds[] = {
        [REPORT_CHANGES] = "top", [REPORT_AT_END] = "final top", [REPORT_ON_CLOSE] = "window top"};
    static const char *const ties[] = {
        [RANK_ROW_NUMBER] = "", [RANK_WITH_GAPS] = " with ties", [RANK_DENSE] = " dense ranks"};
    const TopNPlan *top = &plan->top_n;
    buffer_append_string(out, kinds[top->reporting]);
    describe_range(top->range, out);
    buffer_append_string(out, ties[top->ranking]);
    describe_order(plan, " by", top->order, out);
    describe_columns(plan, " for each", top->partition, out);
}

static void describe_top_n_state(const Plan *plan, Buffer *out) {
    const TopNPlan *top = &plan->top_n;
    if (is_retained(plan))
        buffer_append_string(out, "the rows in the window");
    else if (plan_input(plan)->is_changelog)
        describe_kept(plan, "every row that has not been retracted", out);
    else if (top->reporting == REPORT_ON_CLOSE)
        describe_timed(plan, top->time_column, "the best rows of each open window",
                       "reaches its end", out);
    else if (top->partition.count > 0)
        describe_kept(plan, "the best rows of each partition", out);
    else
        buffer_format(out, "the rows of the best %" PRIu64 " ranks", range_end(top->range));
}

const NodeRules TOP_N_RULES = {
    .passes_columns = true,
    .count_own_columns = count_one_column,
    .keeps_keys = top_n_keeps_keys,
    .derive = derive_top_n,
    .visit = visit_top_n,
    .describe = describe_top_n,
    .describe_state = describe_top_n_state,
};

static uint32_t count_over_calls(const Plan *plan) { return plan->over.call_count; }

static bool over_keeps_keys(const Plan *plan) {
    return plan->over.partition.count > 0 &&
           (!plan->over.is_range || plan->over.preceding == UNBOUNDED);
}

static void derive_over(Plan *plan, Columns *columns) {
    const OverPlan *over = &plan->over;
    pass_all(columns, plan_input(plan), over->order.count == 0 && !over->is_range);
    if (over->order.count == 1 && !over->order.keys[0].descending) {
        uint32_t column = over->order.keys[0].column;
        TimeRole role = plan_input(plan)->times[column];
        if (role.is_event_time) columns->times[column] = role;
        columns->times[column].is_ordered = role.is_event_time || over->order.keys[0].nulls_first;
    }
    for (uint32_t call = 0; call < over->call_count; call++)
        add_column(columns, over->calls[call].label, over->calls[call].type, (TimeRole){0});
    plan->is_delayed = true;
    plan->clock = engine_clock();
}

static Status visit_over(const ColumnVisit *visit, Plan *draft) {
    OverPlan *over = &draft->over;
    OverCall *calls = copy_items(visit, over->calls, over->call_count, sizeof *calls);
    if (!calls) return fail_memory(visit->planner->error);
    for (OverCall *call = calls; call < calls + over->call_count; call++) {
        AggregateCall *aggregate = &call->aggregate;
        TRY(visit_exprs(visit, aggregate->inputs, aggregate->input_count, &aggregate->inputs));
        if (call->kind != OVER_LAG) continue;
        visit_column(visit, &call->lag_column);
        visit_column(visit, &call->default_column);
    }
    over->calls = calls;
    TRY(visit_list(visit, &over->partition));
    return visit_order(visit, &over->order);
}

static void describe_over(const Plan *plan, Buffer *out) {
    const OverPlan *over = &plan->over;
    buffer_append_string(out, "over");
    describe_columns(plan, " each", over->partition, out);
    describe_order(plan, " by", over->order, out);
    if (over->preceding != UNBOUNDED) {
        bool is_length = over->is_range && over->preceding != 0;
        buffer_append_string(out, over->is_range ? ", range " : ", rows ");
        describe_duration(is_length ? plan_type(plan, over->order.keys[0].column)
                                    : type_of(TYPE_BIGINT),
                          over->preceding, out);
    }
    buffer_append_char(out, ':');
    for (uint32_t index = 0; index < over->call_count; index++) {
        describe_separator(index, out);
        buffer_append_string(out, over->calls[index].label);
    }
}

static void describe_over_state(const Plan *plan, Buffer *out) {
    const OverPlan *over = &plan->over;
    bool grows = false;
    for (const OverCall *call = over->calls; call < over->calls + over->call_count; call++)
        grows |= call->kind == OVER_AGGREGATE && aggregate_call_grows(&call->aggregate, false);
    if (over->is_range && over->order.count == 0)
        describe_kept(plan, "every row", out);
    else if (over->is_range && over->preceding != UNBOUNDED)
        buffer_append_string(out, "each row, until time has gone past its frame");
    else if (over->partition.count > 0 || (grows && over->preceding == UNBOUNDED))
        describe_kept(plan, "one frame for each partition", out);
    else
        buffer_append_string(out, "one frame");
}

const NodeRules OVER_RULES = {
    .passes_columns = true,
    .count_own_columns = count_over_calls,
    .keeps_keys = over_keeps_keys,
    .derive = derive_over,
    .visit = visit_over,
    .describe = describe_over,
    .describe_state = describe_over_state,
};
