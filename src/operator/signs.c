/* Gives rows other signs (see SignRule). */
#include "operator/operators.h"

static Status echo(const Batch *rows, Batch *out, Step *step) {
    uint32_t count = 2 * rows->count;
    uint32_t *twice = arena_allocate(step->scratch, count, sizeof *twice);
    uint8_t *retractions = arena_allocate(step->scratch, count, 1);
    if (!twice || !retractions) return fail_memory(step->error);
    for (uint32_t row = 0; row < count; row++) {
        twice[row] = row / 2;
        retractions[row] = row % 2;
    }
    TRY(batch_gather(rows, twice, count, step->scratch, out, step->error));
    out->retractions = retractions;
    return STATUS_OK;
}

static Status retract_all(Batch *rows, Step *step) {
    uint8_t *retractions = arena_allocate(step->scratch, rows->count, 1);
    if (!retractions) return fail_memory(step->error);
    rows->retractions = memset(retractions, 1, rows->count);
    return STATUS_OK;
}

static Status signs_push(Operator *self, uint32_t input, const Batch *rows, Step *step) {
    (void)input;
    Batch changed = *rows;
    changed.retractions = NULL;
    if (rows->count > 0 && self->plan->signs == SIGNS_ECHO) TRY(echo(rows, &changed, step));
    if (rows->count > 0 && self->plan->signs == SIGNS_RETRACT) TRY(retract_all(&changed, step));
    operator_emit(self, &changed, step);
    return STATUS_OK;
}

const OperatorClass signs_class = {.size_bytes = sizeof(Operator), .push = signs_push};
