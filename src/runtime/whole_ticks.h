/* Regroups batches for an operator that takes whole ticks. */
#pragma once

#include "runtime/graph.h"

/* Pushes the ticks that are complete, and holds the last one back unless it is too. */
MUST_USE Status whole_ticks_push(Operator *op, const Batch *rows, Step *step);

/* Pushes the tick that is held back, if there is one. */
MUST_USE Status whole_ticks_flush(Operator *op, Step *step);
