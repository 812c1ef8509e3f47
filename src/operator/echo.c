/* Follows each event with its retraction, in the same tick. */
#include "operator/operators.h"

static Status echo_push(Operator *self, uint32_t input, const Batch *rows, Step *step) {
    (void)input;
    uint32_t count = 2 * rows->count;
    uint32_t *twice = arena_allocate(step->scratch, count, sizeof *twice);
    uint8_t *retractions = arena_allocate(step->scratch, count, 1);
    if (!twice || !retractions) return fail_memory(step->error);
    for (uint32_t row = 0; row < count; row++) {
        twice[row] = row / 2;
        retractions[row] = row % 2;
    }
    Batch echoed = batch_progress(rows);
    if (count > 0) TRY(batch_gather(rows, twice, count, step->scratch, &echoed, step->error));
    echoed.retractions = retractions;
    operator_emit(self, &echoed, step);
    return STATUS_OK;
}

const OperatorClass echo_class = {.size_bytes = sizeof(Operator), .push = echo_push};
