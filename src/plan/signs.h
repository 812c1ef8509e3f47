/* A node that gives rows other signs, and holds nothing. */
#pragma once

#include "plan/planner.h"

MUST_USE Status plan_signs(Planner *planner, const Plan *input, SignRule rule, const Plan **out);
