/* What the planner must know of a kind of node. Each kind from PLAN_SHARE on supplies this from its
 * own file. */
#pragma once

#include "plan/column_refs.h"
#include "plan/derive.h"

typedef struct {
    /* Its columns begin with those of its first input, so pruning may drop any that it does not
     * name. Of any other input, it is given only the columns that it names. */
    bool passes_columns;
    /* How many columns it has besides those that it passes. Optional. */
    uint32_t (*count_own_columns)(const Plan *plan);
    /* As derive_columns(). */
    void (*derive)(Plan *plan, Columns *columns);
    /* As visit_column_refs(), so it copies the settings before it changes them. Optional. */
    Status (*visit)(const ColumnVisit *visit, Plan *draft);
    /* As describe_operator() and describe_state(). The latter is optional. */
    void (*describe)(const Plan *plan, Buffer *out);
    void (*describe_state)(const Plan *plan, Buffer *out);
} NodeRules;

extern const NodeRules SHARE_RULES, STAMP_RULES, RETAIN_RULES, RATE_RULES, WITHIN_TICK_RULES;
extern const NodeRules LOOK_BACK_RULES, REVISION_RULES, STATUS_RULES, CORRELATE_RULES;
extern const NodeRules SPLIT_RULES, SIGNS_RULES, PACE_RULES;

/* NULL for the kinds before PLAN_SHARE. */
const NodeRules *node_rules(const Plan *plan);
