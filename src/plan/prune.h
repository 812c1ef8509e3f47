/* The last step of planning. It drops each column and aggregate call that nothing uses, and decides
 * where a source's columns are decoded: as late as possible, and before any operator that needs
 * whole rows. */
#pragma once

#include "plan/planner.h"

/* The result has the same columns as `plan`, decoded. */
MUST_USE Status plan_prune(Planner *planner, const Plan *plan, const Plan **out);
