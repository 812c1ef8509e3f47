/* Gives all the windows of a query one event clock. Each source that drives a clock of its own
 * would release its rows by its own watermark, and rows would meet that were never in their windows
 * together. So the sources are put in one order first, and then parted again:
 *
 *   a --+                                   +-- filter: the rows of a
 *       union --- reorder: drives the clock +
 *   b --+                                   +-- filter: the rows of b
 */
#pragma once

#include "plan/planner.h"

/* `*plan` is not yet pruned. It stays as it is unless several paths lead from such sources. */
MUST_USE Status plan_one_clock(Planner *planner, const Plan **plan);
