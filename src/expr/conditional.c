/* CASE, IF and COALESCE. Each keeps the positions that have no result yet, evaluates its next
 * argument on those alone, and scatters the values into place. */
#include "expr/call.h"
#include "expr/selection.h"

typedef struct {
    uint32_t *positions;
    uint32_t count;
} Positions;

/* Evaluates `expr` at the given positions, into the same positions of `out`. */
static Status fill(const Selection *rows, const Expr *expr, Positions where, Column *out) {
    Selection part;
    Vector values;
    TRY(selection_narrow(rows, where.positions, where.count, &part));
    TRY(selection_evaluate(&part, expr, &values));
    if (values.column.nulls) TRY(column_allow_nulls(out, rows->count, rows->scratch, rows->error));
    vector_scatter(&values, where.positions, where.count, out);
    return STATUS_OK;
}

/* Moves the positions at which `condition` is true from `open` to `taken`. */
static Status take_where(const Selection *rows, const Expr *condition, Positions *open,
                         Positions *taken) {
    const uint32_t gone = UINT32_MAX;
    Selection undecided;
    TRY(selection_narrow(rows, open->positions, open->count, &undecided));
    TRY(selection_filter(&undecided, condition, taken->positions, &taken->count));
    for (uint32_t at = 0; at < taken->count; at++) {
        uint32_t *slot = &open->positions[taken->positions[at]];
        taken->positions[at] = *slot;
        *slot = gone;
    }
    uint32_t still_open = 0;
    for (uint32_t at = 0; at < undecided.count; at++) {
        uint32_t position = open->positions[at];
        open->positions[still_open] = position;
        still_open += position != gone;
    }
    open->count = still_open;
    return STATUS_OK;
}

static Status evaluate_case(const Expr *call, const Selection *rows, Column *out) {
    Positions open = {selection_all_positions(rows), rows->count};
    Positions taken = {selection_positions(rows), 0};
    if (!open.positions || !taken.positions) return fail_memory(rows->error);
    TRY(column_allocate(type_physical(call->type), rows->count, rows->scratch, out, rows->error));
    const uint32_t otherwise = call->argument_count - 1;
    for (uint32_t index = 0; index < otherwise && open.count > 0; index += 2) {
        TRY(take_where(rows, call->arguments[index], &open, &taken));
        TRY(fill(rows, call->arguments[index + 1], taken, out));
    }
    return fill(rows, call->arguments[otherwise], open, out);
}

/* Leaves open the positions at which `out` is NULL, and clears those marks for the next try. */
static void reopen_nulls(Positions *open, const Column *out) {
    uint32_t still_open = 0;
    for (uint32_t at = 0; out->nulls && at < open->count; at++) {
        uint32_t position = open->positions[at];
        open->positions[still_open] = position;
        still_open += out->nulls[position];
        out->nulls[position] = 0;
    }
    open->count = still_open;
}

static Status evaluate_coalesce(const Expr *call, const Selection *rows, Column *out) {
    Positions open = {selection_all_positions(rows), rows->count};
    if (!open.positions) return fail_memory(rows->error);
    TRY(column_allocate(type_physical(call->type), rows->count, rows->scratch, out, rows->error));
    for (uint32_t index = 0; index < call->argument_count && open.count > 0; index++) {
        TRY(fill(rows, call->arguments[index], open, out));
        if (index + 1 < call->argument_count) reopen_nulls(&open, out);
    }
    return STATUS_OK;
}

static Status bind_case(Call *call) {
    if (call->count % 2 == 0) return call_mismatch(call);
    for (uint32_t index = 0; index + 1 < call->count; index += 2)
        TRY(call_require(call, index, ARG_BOOLEAN));
    return call_unify(call, 1, 2);
}

static Status bind_coalesce(Call *call) { return call_unify(call, 0, 1); }

/* clang-format off */
const Function conditional_functions[] = {
    {"case", {ARG_ANY, ARG_ANY, ARG_ANY}, .is_variadic = true, .is_syntax = true,
     .bind = bind_case, .evaluate = evaluate_case},
    {"if", {ARG_ANY, ARG_ANY, ARG_ANY}, .bind = bind_case, .evaluate = evaluate_case},
    {"coalesce", {ARG_ANY}, .is_variadic = true,
     .bind = bind_coalesce, .evaluate = evaluate_coalesce},
    {"ifnull", {ARG_ANY, ARG_ANY}, .bind = bind_coalesce, .evaluate = evaluate_coalesce},
    {0},
};
/* clang-format on */
