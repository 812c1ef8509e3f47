#include "plan/status.h"

#include "plan/node_rules.h"

static void derive_status(Plan *plan, Columns *columns) {
    pass_all(columns, plan_input(plan), false);
    add_column(columns, "status", type_of(TYPE_VARCHAR), (TimeRole){0});
    plan->is_changelog = true;
    plan->is_delayed = true;
}

static void describe_status(const Plan *plan, Buffer *out) {
    (void)plan;
    buffer_append_string(out, "status of each row");
}

static void describe_changes(const Plan *plan, Buffer *out) {
    (void)plan;
    buffer_append_string(out, "the changes of one tick");
}

const NodeRules STATUS_RULES = {
    .passes_columns = true,
    .count_own_columns = count_one_column,
    .derive = derive_status,
    .describe = describe_status,
    .describe_state = describe_changes,
};

Status plan_status(Planner *planner, const Plan *input, const Plan *pulses, const Plan **out) {
    const Plan *inputs[] = {input, pulses};
    return plan_derive(planner, &(Plan){.kind = PLAN_STATUS, inputs, LENGTH(inputs)}, out);
}
