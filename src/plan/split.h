/* Two nodes that change only how rows fall into ticks, and hold nothing. */
#pragma once

#include "plan/planner.h"

/* Gives each row a tick of its own or, with keys, each run of a tick's rows that has one key. */
MUST_USE Status plan_split(Planner *planner, const Plan *input, SplitPlan split, const Plan **out);

/* A window of no length: it follows each event at once with its retraction. */
MUST_USE Status plan_echo(Planner *planner, const Plan *input, const Plan **out);
