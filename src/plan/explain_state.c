/* What bounds each operator's state, in words. */
#include "plan/explain.h"

#include "plan/node_rules.h"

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

void describe_timed(const Plan *plan, uint32_t column, const char *what, const char *until,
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

void describe_state(const Plan *plan, Buffer *out) {
    if (node_rules(plan)->describe_state)
        node_rules(plan)->describe_state(plan, out);
    else
        buffer_append_string(out, "none");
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
