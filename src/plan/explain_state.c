/* What bounds each operator's state, in words. */
#include "plan/explain.h"

#include <inttypes.h>

#include "plan/node_rules.h"
#include "plan/retain.h"

void describe_kept(const Plan *plan, const char *what, Buffer *out) {
    if (plan->state_ttl_us) {
        buffer_format(out, "%s, until its key has been untouched for the stateTtl of ", what);
        describe_duration(type_of(TYPE_TIMESTAMP), plan->state_ttl_us, out);
    } else if (plan->is_finite) {
        buffer_format(out, "%s, until the input ends", what);
    } else {
        buffer_format(out, "unbounded: %s; nothing bounds it", what);
    }
}

/* State that the watermark of the first input's `column` frees. */
static void describe_timed(const Plan *plan, uint32_t column, const char *what, const char *until,
                           Buffer *out) {
    const Plan *input = plan_input(plan);
    TimeRole role = input->times[column];
    if (role.lane == LANE_NONE) {
        describe_kept(plan, what, out);
        buffer_format(out, ", since %s has no watermark", plan_name(input, column));
        return;
    }
    buffer_format(out, "%s, until the %s %s", what, role.lane == LANE_CLOCK ? "clock" : "watermark",
                  until);
}

static void describe_aggregate(const Plan *plan, Buffer *out) {
    const AggregatePlan *aggregate = &plan->aggregate;
    const AggregateCall *growing = NULL;
    for (uint32_t index = 0; index < aggregate->call_count && !growing; index++)
        if (aggregate_call_grows(&aggregate->calls[index], plan_input(plan)->is_changelog))
            growing = &aggregate->calls[index];

    if (aggregate->reporting == REPORT_BY_WINDOW && aggregate->shape.kind == WINDOW_SESSION)
        describe_timed(plan, aggregate->time_column, "one group for each open session",
                       "reaches its end", out);
    else if (aggregate->reporting >= REPORT_ON_CLOSE)
        describe_timed(plan, aggregate->time_column, "one group for each key in each open window",
                       "reaches the window's end", out);
    else if (aggregate->options.restarts_each_tick)
        buffer_append_string(out, "the groups of one tick");
    else if (aggregate->keys.count > 0 && !aggregate->options.keeps_groups && is_retained(plan))
        buffer_append_string(out, "one group for each key that has rows in the window");
    else if (aggregate->keys.count > 0)
        describe_kept(plan, "one group for each key", out);
    else if (growing && !is_retained(plan))
        describe_kept(plan, "one group", out);
    else
        buffer_append_string(out, "one group");
    if (growing) buffer_format(out, "; %s grows with a group's rows", growing->label);
}

static void describe_sort(const Plan *plan, Buffer *out) {
    if (plan->sort.range.count == ALL_ROWS)
        describe_kept(plan, "every row", out);
    else
        buffer_format(out, "the best %" PRIu64 " rows", range_end(plan->sort.range));
}

static void describe_top_n(const Plan *plan, Buffer *out) {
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

static void describe_over(const Plan *plan, Buffer *out) {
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

static void describe_join(const Plan *plan, Buffer *out) {
    const JoinPlan *join = &plan->join;
    if (join->method == JOIN_PROBE) {
        buffer_append_string(out, "the rows of the right side");
    } else if (join->method == JOIN_MUTUAL || is_retained(plan)) {
        buffer_append_string(out, "the rows in the windows of its sides");
    } else if (!join->has_times) {
        describe_kept(plan, "every row of both sides", out);
    } else if (join->method == JOIN_INTERVAL) {
        buffer_append_string(
            out, "each row, until the other side's watermark passes its last chance of a partner");
    } else if (join->method == JOIN_WINDOW) {
        buffer_append_string(out,
                             "the rows of each open window, until both watermarks reach its end");
    } else {
        buffer_append_string(out, "each event, until the versions' watermark passes it; and ");
        describe_kept(plan, "the latest version of each key", out);
    }
}

void describe_state(const Plan *plan, Buffer *out) {
    switch (plan->kind) {
    case PLAN_AGGREGATE: describe_aggregate(plan, out); break;
    case PLAN_SORT: describe_sort(plan, out); break;
    case PLAN_TOP_N: describe_top_n(plan, out); break;
    case PLAN_OVER: describe_over(plan, out); break;
    case PLAN_JOIN: describe_join(plan, out); break;
    case PLAN_DISTINCT: describe_kept(plan, "each distinct row", out); break;
    case PLAN_REORDER:
        describe_timed(plan, plan->reorder.column, "each row", "reaches its time", out);
        break;
    default:
        if (node_rules(plan) && node_rules(plan)->describe_state)
            node_rules(plan)->describe_state(plan, out);
        else if (plan->kind == PLAN_WINDOW && plan->window.shape.kind == WINDOW_SESSION)
            describe_timed(plan, plan->window.time_column, "the rows of each open session",
                           "reaches its end", out);
        else
            buffer_append_string(out, "none");
    }
}

/* The first timestamp that has no watermark, or NULL. */
static const char *find_unwatermarked(const Plan *plan) {
    for (uint32_t column = 0; column < plan->schema.count; column++)
        if (plan_type(plan, column).kind == TYPE_TIMESTAMP && !plan->times[column].lane)
            return plan_name(plan, column);
    return NULL;
}

/* A column whose watermark would let the node free its state, or NULL. */
static const char *time_to_watermark(const Plan *plan) {
    uint32_t column;
    if (plan->kind == PLAN_WINDOW)
        column = plan->window.time_column;
    else if (plan->kind == PLAN_AGGREGATE && plan->aggregate.reporting == REPORT_BY_WINDOW)
        column = plan->aggregate.time_column;
    else if (plan->kind == PLAN_SORT &&
             plan_type(plan, plan->sort.order.keys[0].column).kind == TYPE_TIMESTAMP)
        column = plan->sort.order.keys[0].column;
    else
        return plan->kind == PLAN_JOIN && plan->is_finite ? find_unwatermarked(plan->inputs[RIGHT])
                                                          : NULL;
    const Plan *input = plan_input(plan);
    return input->times[column].lane == LANE_NONE ? plan_name(input, column) : NULL;
}

void describe_remedy(const Plan *plan, Buffer *out) {
    const char *time = time_to_watermark(plan);
    if (time)
        buffer_format(out,
                      "So that state is freed as time passes, add WATERMARK FOR %s AS %s - "
                      "INTERVAL '5' SECOND to each mapping's columns. Or raise",
                      time, time);
    else
        buffer_append_string(out, "EXPLAIN shows what bounds each operator's state. Bound it with "
                                  "a window or the job option 'stateTtl', or raise");
    buffer_append_string(out, " the memory limit.");
}
