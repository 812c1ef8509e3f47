/* AND, OR, NOT and the IS tests, in three-valued logic. */
#include "expr/call.h"
#include "expr/invocation.h"

/* Splices in the operands of any nested call of the same connective. */
static Status flatten(Call *call) {
    const Expr **flat = NULL;
    uint32_t count = 0;
    for (uint32_t index = 0; index < call->count; index++) {
        const Expr *operand = call->arguments[index];
        bool is_nested = operand->function == call->function;
        for (uint32_t inner = 0; inner < (is_nested ? operand->argument_count : 1); inner++) {
            flat = arena_extend(call->builder->arena, flat, count, sizeof(const Expr *));
            if (!flat) return fail_memory(call->error);
            flat[count++] = is_nested ? operand->arguments[inner] : operand;
        }
    }
    call->arguments = flat;
    call->count = count;
    return STATUS_OK;
}

/* Folds one operand into `out` at the `open` positions, and leaves there those still undecided.
 * `decisive` is the value that settles a row: false for AND, true for OR. */
static ALWAYS_INLINE uint32_t absorb(const uint8_t *values, const uint8_t *nulls, bool decisive,
                                     uint32_t *restrict open, uint32_t count, Column out) {
    uint32_t still_open = 0;
    for (uint32_t at = 0; at < count; at++) {
        uint32_t position = open[at];
        bool is_null = nulls && nulls[at];
        bool decides = (values[at] == decisive) & !is_null;
        ((uint8_t *)out.values)[position] = decides == decisive;
        if (nulls || out.nulls) out.nulls[position] = (out.nulls[position] | is_null) & !decides;
        open[still_open] = position;
        still_open += !decides;
    }
    return still_open;
}

static Status evaluate_connective(const Expr *call, const Selection *rows, Column *out) {
    const bool decisive = call->function->variant;
    uint32_t *open = selection_all_positions(rows);
    if (!open) return fail_memory(rows->error);
    TRY(column_allocate(PHYSICAL_BOOL, rows->count, rows->scratch, out, rows->error));
    uint32_t count = rows->count;
    for (uint32_t index = 0; index < call->argument_count && count > 0; index++) {
        Selection undecided;
        Column operand;
        TRY(selection_narrow(rows, open, count, &undecided));
        TRY(selection_column(&undecided, call->arguments[index], &operand));
        if (operand.nulls) {
            TRY(column_allow_nulls(out, rows->count, rows->scratch, rows->error));
            count = absorb(operand.values, operand.nulls, decisive, open, count, *out);
        } else {
            count = absorb(operand.values, NULL, decisive, open, count, *out);
        }
    }
    return STATUS_OK;
}

/* A filter need not tell NULL from false, so each operand sees only the rows kept so far. */
static Status filter_and(const Expr *call, const Selection *rows, uint32_t *kept,
                         uint32_t *kept_count) {
    uint32_t *passed = selection_positions(rows);
    if (!passed) return fail_memory(rows->error);
    uint32_t count;
    TRY(selection_filter(rows, call->arguments[0], kept, &count));
    for (uint32_t index = 1; index < call->argument_count && count > 0; index++) {
        Selection survivors;
        TRY(selection_narrow(rows, kept, count, &survivors));
        TRY(selection_filter(&survivors, call->arguments[index], passed, &count));
        for (uint32_t at = 0; at < count; at++)
            kept[at] = kept[passed[at]];
    }
    *kept_count = count;
    return STATUS_OK;
}

static Status not_row(Invocation *call) { return yield_boolean(call, !call->arguments[0].boolean); }

static bool not_kernel(const Expr *call, const Vector *operand, uint32_t count, void *out) {
    (void)call;
    const uint8_t *values = operand->column.values;
    uint8_t *restrict negated = out;
    for (uint32_t at = 0; at < count; at++)
        negated[at] = !values[at];
    return true;
}

static Status evaluate_is_null(const Expr *call, const Selection *rows, Column *out) {
    Column operand;
    TRY(selection_column(rows, call->arguments[0], &operand));
    TRY(column_allow_nulls(&operand, rows->count, rows->scratch, rows->error));
    *out = (Column){.values = operand.nulls, .physical = PHYSICAL_BOOL};
    return STATUS_OK;
}

static Status evaluate_is_truth(const Expr *call, const Selection *rows, Column *out) {
    const bool wanted = call->function->variant;
    Column operand;
    TRY(selection_column(rows, call->arguments[0], &operand));
    TRY(column_allocate(PHYSICAL_BOOL, rows->count, rows->scratch, out, rows->error));
    const uint8_t *values = operand.values;
    uint8_t *restrict answers = out->values;
    for (uint32_t at = 0; at < rows->count; at++)
        answers[at] = (values[at] == wanted) & !column_is_null(&operand, at);
    return STATUS_OK;
}

/* clang-format off */
const Function logic_functions[] = {
    {"and", {ARG_BOOLEAN}, TYPE_BOOLEAN, .is_variadic = true, .is_syntax = true, .variant = false,
     .prepare = flatten, .evaluate = evaluate_connective, .filter = filter_and},
    {"or", {ARG_BOOLEAN}, TYPE_BOOLEAN, .is_variadic = true, .is_syntax = true, .variant = true,
     .prepare = flatten, .evaluate = evaluate_connective},
    {"not", {ARG_BOOLEAN}, TYPE_BOOLEAN, .is_syntax = true, .row = not_row, .kernel = not_kernel},
    {"is_null", {ARG_ANY}, TYPE_BOOLEAN, .is_syntax = true, .evaluate = evaluate_is_null},
    {"is_true", {ARG_BOOLEAN}, TYPE_BOOLEAN, .is_syntax = true, .variant = true,
     .evaluate = evaluate_is_truth},
    {"is_false", {ARG_BOOLEAN}, TYPE_BOOLEAN, .is_syntax = true, .variant = false,
     .evaluate = evaluate_is_truth},
    {0},
};
/* clang-format on */
