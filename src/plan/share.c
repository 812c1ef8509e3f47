#include "plan/share.h"

#include "plan/node_rules.h"

static void describe_share(const Plan *plan, Buffer *out) {
    (void)plan;
    buffer_append_string(out, "share");
}

const NodeRules SHARE_RULES = {
    .passes_columns = true,
    .derive = derive_unchanged,
    .describe = describe_share,
};

Status plan_share(Planner *planner, const Plan *input, const Plan **out) {
    *out = input;
    if (input->kind == PLAN_SHARE) return STATUS_OK;
    return plan_derive_over(planner, input, (Plan){.kind = PLAN_SHARE}, out);
}
