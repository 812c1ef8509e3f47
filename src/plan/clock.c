#include "plan/clock.h"

#include "plan/node_rules.h"

int find_event_time(const Plan *plan) {
    for (uint32_t column = 0; column < plan->schema.count && !plan->is_changelog; column++)
        if (plan->times[column].is_event_time && plan->times[column].lane >= LANE_FIRST_EVENT_TIME)
            return (int)column;
    return -1;
}

Status plan_event_clock(Planner *planner, const Plan *input, ReorderPlan reorder,
                        const Plan **out) {
    return plan_derive_over(planner, input, (Plan){PLAN_REORDER, .reorder = reorder}, out);
}

Status plan_with_clock(Planner *planner, const Plan **plan, const char *what) {
    if (planner->clock_requests) {
        ++*planner->clock_requests;
        return STATUS_OK;
    }
    if ((*plan)->clock.lane == LANE_EVENT_CLOCK) return STATUS_OK;
    int column = find_event_time(*plan);
    if (column >= 0)
        return plan_event_clock(planner, *plan, (ReorderPlan){(uint32_t)column, .clock_scale = 1},
                                plan);
    if (!(*plan)->is_finite) return STATUS_OK;
    Status status =
        fail(planner->error, STATUS_INVALID, "%s over finite input needs an event time", what);
    error_hint(planner->error, "So that reading speed changes nothing, name the time column with "
                               "--event-time, or give the source a WATERMARK.");
    return status;
}

static void derive_stamp(Plan *plan, Columns *columns) {
    pass_all(columns, plan_input(plan), false);
    add_column(columns, "clock", type_of(plan->clock.is_integer ? TYPE_BIGINT : TYPE_TIMESTAMP),
               (TimeRole){0});
    plan->reads_clock = true;
}

static void describe_stamp(const Plan *plan, Buffer *out) {
    (void)plan;
    buffer_append_string(out, "stamp with the clock");
}

const NodeRules STAMP_RULES = {
    .passes_columns = true,
    .count_own_columns = count_one_column,
    .derive = derive_stamp,
    .describe = describe_stamp,
};

Status plan_stamp(Planner *planner, const Plan **plan, const char *what) {
    TRY(plan_with_clock(planner, plan, what));
    return plan_derive_over(planner, *plan, (Plan){.kind = PLAN_STAMP}, plan);
}
