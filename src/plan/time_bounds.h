/* Finds, among the parts of a join's condition, a lower and an upper bound between two event times.
 */
#pragma once

#include "plan/conjuncts.h"

/* If there are such bounds, sets the join's times and gaps and takes them out of `parts`. */
MUST_USE Status take_time_bounds(Planner *planner, Plan *join, Conjuncts *parts);

/* Whether a watermark says anything about a column's later values. */
static inline bool follows_watermark(TimeRole role) {
    return role.lane != LANE_NONE && (role.is_event_time || role.closes);
}
