/* What the operators that evaluate expressions share. They number the rows that they are given,
 * which is all the state that RAND() needs. */
#pragma once

#include "runtime/fault.h"

typedef struct {
    Operator base;
    uint64_t rows_before;    /* the batch in hand */
    const Tick *batch_ticks; /* of that batch, by which a part of it is placed */
} Evaluator;

/* Gives `attempt` the rows, passing over those at fault. */
MUST_USE Status evaluator_push(Operator *self, const Batch *rows, Step *step, Attempt *attempt);

/* For the rows that `attempt` was given. */
Evaluation evaluation_of(const Operator *self, const Batch *rows, Step *step);

MUST_USE Status evaluator_save(Operator *self, SavedState *out, Step *step);
MUST_USE Status evaluator_restore(Operator *self, KeyGroup group, Reader *in, Step *step);
