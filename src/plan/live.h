/* Turns a finite plan that reads tables into one that follows their changes. */
#pragma once

#include "plan/planner.h"

/* The result has the same columns. It is `plan` itself if that reads no table. What cannot take a
 * changelog, such as a window, goes on reading its tables once. */
MUST_USE Status plan_follow_tables(Planner *planner, const Plan *plan, const Plan **out);
