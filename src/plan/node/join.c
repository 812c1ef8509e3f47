/* The rules of joins. */
#include "plan/explain.h"
#include "plan/node_rules.h"
#include "plan/retain.h"

static uint32_t count_right_columns(const Plan *plan) {
    return plan->inputs[RIGHT]->schema.count + 1;
}

static bool join_keeps_keys(const Plan *plan) { return plan->join.method == JOIN_CHANGELOG; }

static void derive_probe(Plan *plan, Columns *columns) {
    const Plan *left = plan->inputs[LEFT];
    pass_all(columns, left, !plan->join.preserves[RIGHT]);
    if (plan->join.matching == MATCH_EXISTS)
        add_column(columns, "exists", type_of(TYPE_BOOLEAN), (TimeRole){0});
    else
        pass_all(columns, plan->inputs[RIGHT], false);
    plan->is_finite = left->is_finite;
    plan->is_changelog = left->is_changelog;
    plan->is_delayed = left->is_delayed || plan->join.preserves[RIGHT];
}

/* A join that holds rows gives each time that survives it the lane of its side. */
static void derive_join_side(Plan *plan, Columns *columns, int side) {
    const JoinPlan *join = &plan->join;
    const Plan *input = plan->inputs[side];
    uint32_t first = columns->count;
    if (join->method == JOIN_WINDOW && !join->preserves[!side]) {
        pass_window_bounds(columns, input, join->time_columns[side], join_lane(LEFT));
        return;
    }
    pass_all(columns, input, false);
    bool keeps_time =
        join->method == JOIN_INTERVAL || (join->method == JOIN_TEMPORAL && side == LEFT);
    if (!keeps_time || !join->has_times || !input->times[join->time_columns[side]].lane) return;
    TimeRole *time = &columns->times[first + join->time_columns[side]];
    *time = input->times[join->time_columns[side]];
    time->lane = join_lane(side);
    time->is_ordered = false;
}

static void derive_join(Plan *plan, Columns *columns) {
    const JoinPlan *join = &plan->join;
    if (join->has_times || join->method == JOIN_INTERVAL) plan->clock = engine_clock();
    if (join->method == JOIN_PROBE) {
        derive_probe(plan, columns);
        return;
    }
    for (int side = LEFT; side < SIDE_COUNT; side++)
        derive_join_side(plan, columns, side);
    plan->is_changelog |=
        join->method == JOIN_CHANGELOG && (join->preserves[LEFT] || join->preserves[RIGHT]);
    plan->is_delayed = true;
}

static Status visit_join(const ColumnVisit *visit, Plan *draft) {
    JoinPlan *join = &draft->join;
    for (int side = LEFT; side < SIDE_COUNT; side++) {
        TRY(visit_side_list(visit, side, &join->keys[side]));
        if (join->has_times) visit_side_column(visit, side, &join->time_columns[side]);
        if (join->numbers_rows[side]) visit_side_column(visit, side, &join->number_columns[side]);
    }
    if (join->has_quiet_column) visit_side_column(visit, LEFT, &join->quiet_column);
    return join->condition ? visit_expr(visit, &join->condition) : STATUS_OK;
}

static void describe_join_times(const Plan *plan, Buffer *out) {
    const JoinPlan *join = &plan->join;
    const char *left = plan_name(plan->inputs[LEFT], join->time_columns[LEFT]);
    const char *right = plan_name(plan->inputs[RIGHT], join->time_columns[RIGHT]);
    if (join->method == JOIN_TEMPORAL) buffer_format(out, ", as of %s", left);
    if (join->method != JOIN_INTERVAL) return;
    Type type = plan_type(plan, join->time_columns[LEFT]);
    buffer_format(out, ", right %s - left %s from ", right, left);
    describe_duration(type, join->least_gap, out);
    buffer_append_string(out, " to ");
    describe_duration(type, join->greatest_gap, out);
}

static void describe_join(const Plan *plan, Buffer *out) {
    static const char *const methods[] = {"probe",    "interval",  "window",
                                          "temporal", "changelog", "mutual probe"};
    static const char *const types[2][2] = {{"inner", "right"}, {"left", "full"}};
    static const char *const matchings[] = {[MATCH_ONE] = "scalar", [MATCH_EXISTS] = "exists"};
    const JoinPlan *join = &plan->join;
    buffer_format(out, "%s %s join",
                  join->matching ? matchings[join->matching]
                                 : types[join->preserves[LEFT]][join->preserves[RIGHT]],
                  join->method == JOIN_INTERVAL && !join->has_times ? "final"
                                                                    : methods[join->method]);
    for (uint32_t key = 0; key < join->keys[LEFT].count; key++)
        buffer_format(out, "%s %s = %s", key ? "," : " on",
                      plan_name(plan->inputs[LEFT], join->keys[LEFT].columns[key]),
                      plan_name(plan->inputs[RIGHT], join->keys[RIGHT].columns[key]));
    if (join->has_times) describe_join_times(plan, out);
    if (!join->condition) return;
    buffer_append_string(out, ", where ");
    expr_print(join->condition, out);
}

static void describe_join_state(const Plan *plan, Buffer *out) {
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

const NodeRules JOIN_RULES = {
    .passes_columns = true,
    .count_own_columns = count_right_columns,
    .keeps_keys = join_keeps_keys,
    .derive = derive_join,
    .visit = visit_join,
    .describe = describe_join,
    .describe_state = describe_join_state,
};
