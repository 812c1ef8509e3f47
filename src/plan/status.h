/* Shows a window's changelog with one more column, which says what has become of each row in the
 * latest tick that had a row or a pulse. A row that leaves stays for that tick.
 *
 *   in    +a          +b                           -a
 *   out   +(a, new)   -(a, new) +(a, old) +(b, new)   -(b, new) +(b, old) -(a, old) +(a, dead)
 *
 * A retraction must match a row of an earlier tick. */
#pragma once

#include "plan/planner.h"

/* The values of that column. */
#define ROW_IS_NEW "new"
#define ROW_IS_OLD "old"
#define ROW_IS_DEAD "dead"

MUST_USE Status plan_status(Planner *planner, const Plan *input, const Plan *pulses,
                            const Plan **out);
