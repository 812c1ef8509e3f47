/* Which clock a query's timers follow: the event time of its source, or else the engine's. */
#pragma once

#include "plan/planner.h"

/* The first column that is an event time with a watermark of its own, or -1. */
int find_event_time(const Plan *plan);

/* Puts rows in order of the event time `column`, and makes that the clock of all above. */
MUST_USE Status plan_event_clock(Planner *planner, const Plan *input, ReorderPlan reorder,
                                 const Plan **out);

/* Readies a plan to be the input of a node that has timers, which `what` names in messages. Finite
 * input needs an event time, so that reading speed changes nothing. */
MUST_USE Status plan_with_clock(Planner *planner, const Plan **plan, const char *what);

/* Adds the clock's reading at each row's tick as a last column: a TIMESTAMP, or a BIGINT if the
 * clock reads an integer. A retraction gets a reading of its own. */
MUST_USE Status plan_stamp(Planner *planner, const Plan **plan, const char *what);
