#include "plan/node_rules.h"

static const NodeRules *const rules[PLAN_KIND_COUNT] = {
    [PLAN_SHARE] = &SHARE_RULES,
    [PLAN_STAMP] = &STAMP_RULES,
    [PLAN_RETAIN] = &RETAIN_RULES,
    [PLAN_RATE] = &RATE_RULES,
    [PLAN_WITHIN_TICK] = &WITHIN_TICK_RULES,
    [PLAN_LOOK_BACK] = &LOOK_BACK_RULES,
    [PLAN_REVISION] = &REVISION_RULES,
    [PLAN_PACE] = &PACE_RULES,
    [PLAN_STATUS] = &STATUS_RULES,
    [PLAN_CORRELATE] = &CORRELATE_RULES,
    [PLAN_SPLIT] = &SPLIT_RULES,
    [PLAN_SIGNS] = &SIGNS_RULES,
};

const NodeRules *node_rules(const Plan *plan) { return rules[plan->kind]; }
