/* A node that makes several ticks of one. */
#pragma once

#include "plan/planner.h"

/* Gives each row a tick of its own or, with keys, each run of a tick's rows that has one key. */
MUST_USE Status plan_split(Planner *planner, const Plan *input, SplitPlan split, const Plan **out);
