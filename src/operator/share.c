/* Where one node's rows fan out to several of the same query. */
#include "operator/operators.h"

static Status share_push(Operator *self, uint32_t input, const Batch *rows, Step *step) {
    (void)input;
    operator_emit(self, rows, step);
    return STATUS_OK;
}

const OperatorClass share_class = {.size_bytes = sizeof(Operator), .push = share_push};
