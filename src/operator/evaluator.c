#include "operator/evaluator.h"

Status evaluator_push(Operator *self, const Batch *rows, Step *step, Attempt *attempt) {
    Evaluator *evaluator = (Evaluator *)self;
    evaluator->batch_ticks = rows->ticks;
    TRY(operator_attempt(self, rows, step, attempt));
    evaluator->rows_before += rows->count;
    return STATUS_OK;
}

Evaluation evaluation_of(const Operator *self, const Batch *rows, Step *step) {
    const Evaluator *evaluator = (const Evaluator *)self;
    return (Evaluation){
        .rows = rows,
        .scratch = step->scratch,
        .error = step->error,
        .now_us = step->now_us,
        .random_seed = operator_random_seed(self),
        .first_row_number =
            evaluator->rows_before + (uint64_t)(rows->ticks - evaluator->batch_ticks),
    };
}

Status evaluator_save(Operator *self, SavedState *out, Step *step) {
    (void)step;
    write_u64(state_part(out, GROUP_UNKEYED), ((Evaluator *)self)->rows_before);
    return STATUS_OK;
}

Status evaluator_restore(Operator *self, KeyGroup group, Reader *in, Step *step) {
    (void)group;
    ((Evaluator *)self)->rows_before = read_u64(in);
    return reader_status(in, step->error);
}
