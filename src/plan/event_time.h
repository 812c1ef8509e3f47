/* The part of the builder that deals with time: watermarks and windows. */
#pragma once

#include "plan/planner.h"

/* Refuses a column that is neither a timestamp nor an integer. */
MUST_USE Status require_time_type(const Field *column, Error *error);

/* Reads a constant length of time for the time column `column`: an interval, or an integer if the
 * column is one. `what` names it in messages. */
MUST_USE Status duration_for(const Field *column, const Expr *length, const char *what,
                             int64_t *out, Error *error);

/* The same, for a lag, which may not be negative. */
MUST_USE Status lag_for(const Field *column, const Expr *length, int64_t *out, Error *error);

MUST_USE Status plan_watermark(Planner *planner, const Plan *input, WatermarkPlan watermark,
                               const Plan **out);

/* Refuses a changelog, and a column by which `what` could not tell that time has passed. */
MUST_USE Status require_event_time(Planner *planner, const Plan *input, uint32_t column,
                                   const char *what);

/* The time column has passed require_event_time(). */
MUST_USE Status plan_window(Planner *planner, const Plan *input, WindowPlan window,
                            const Plan **out);

const char *window_kind_name(WindowKind kind);

/* Whether any operator of the plan has timers on the clock. */
bool plan_follows_clock(const Plan *plan);
