#include "plan/split.h"

#include "plan/explain.h"
#include "plan/node_rules.h"

static void derive_split(Plan *plan, Columns *columns) {
    pass_all(columns, plan_input(plan), false);
}

static Status visit_split(const ColumnVisit *visit, Plan *draft) {
    return visit_list(visit, &draft->split.keys);
}

static void describe_split(const Plan *plan, Buffer *out) {
    const SplitPlan *split = &plan->split;
    buffer_format(out, "split into a %s for each", split->takes_steps ? "step" : "tick");
    if (split->keys.count == 0) buffer_append_string(out, " row");
    describe_columns(plan, "", split->keys, out);
}

const NodeRules SPLIT_RULES = {
    .passes_columns = true,
    .derive = derive_split,
    .visit = visit_split,
    .describe = describe_split,
};

Status plan_split(Planner *planner, const Plan *input, SplitPlan split, const Plan **out) {
    return plan_derive_over(planner, input, (Plan){PLAN_SPLIT, .split = split}, out);
}
