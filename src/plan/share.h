/* One node that several others read, so that its work and its state exist once. */
#pragma once

#include "plan/planner.h"

/* Use the result as the input of any number of nodes of one query. They get each row at the same
 * tick. No filter moves beneath it. */
MUST_USE Status plan_share(Planner *planner, const Plan *input, const Plan **out);
