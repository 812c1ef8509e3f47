#include "plan/signs.h"

#include "plan/node_rules.h"

static void derive_signs(Plan *plan, Columns *columns) {
    pass_all(columns, plan_input(plan), false);
    plan->is_changelog = plan->signs != SIGNS_DROP;
}

static void describe_signs(const Plan *plan, Buffer *out) {
    static const char *const rules[] = {
        [SIGNS_DROP] = "emit inserts and deletes alike",
        [SIGNS_RETRACT] = "make each row a retraction",
        [SIGNS_ECHO] = "retract each row at once",
    };
    buffer_append_string(out, rules[plan->signs]);
}

const NodeRules SIGNS_RULES = {
    .passes_columns = true,
    .derive = derive_signs,
    .describe = describe_signs,
};

Status plan_signs(Planner *planner, const Plan *input, SignRule rule, const Plan **out) {
    *out = input;
    if (rule == SIGNS_DROP && !input->is_changelog) return STATUS_OK;
    return plan_derive_over(planner, input, (Plan){PLAN_SIGNS, .signs = rule}, out);
}
