/* One node that several others read, so that its work and its state exist once. */
#pragma once

#include "plan/planner.h"

/* Use the result as the input of any number of nodes of one query. They get each row at the same
 * tick. Nothing moves beneath it and none of its columns is pruned, so pick those in use first. */
MUST_USE Status plan_share(Planner *planner, const Plan *input, const Plan **out);
