/* The machinery of shorthands, and then BETWEEN, NULLIF and CASE with an operand. */
#include "expr/shorthand.h"

#include "expr/call.h"
#include "expr/selection.h"

static Status read_shared(const Expr *stand_in, const Selection *rows, Column *out) {
    *out = rows->shared[stand_in->column];
    if (!rows->rows) return STATUS_OK;
    return column_gather(out, rows->rows, rows->count, rows->scratch, out, rows->error);
}

/* Its argument is only there to be printed. */
static const Function stand_in_function = {"stand_in", .evaluate = read_shared};

Status shorthand_init(Shorthand *shorthand, const Call *call, uint32_t shared_count) {
    *shorthand = (Shorthand){.shared_count = shared_count};
    for (uint32_t index = 0; index < shared_count; index++) {
        shorthand->shared[index] = call->arguments[index];
        if (call->arguments[index]->kind != EXPR_CALL) continue;
        const Expr stand_in = {
            .kind = EXPR_CALL,
            .type = call_type(call, index),
            .column = index,
            .function = &stand_in_function,
            .arguments = &call->arguments[index],
            .argument_count = 1,
        };
        shorthand->shared[index] = arena_copy(call->builder->arena, &stand_in, 1, sizeof stand_in);
        if (!shorthand->shared[index]) return fail_memory(call->error);
    }
    return STATUS_OK;
}

Status shorthand_finish(const Shorthand *shorthand, Call *call) {
    call->type = shorthand->body->type;
    return call_keep(call, shorthand, sizeof *shorthand);
}

/* Evaluates `expr` into a column that is indexed by the batch's rows, not by position. */
static Status evaluate_by_row(const Selection *rows, const Expr *expr, Column *out) {
    if (!rows->rows) return selection_column(rows, expr, out);
    const uint32_t batch_rows = rows->evaluation->rows->count;
    Vector values;
    TRY(selection_evaluate(rows, expr, &values));
    TRY(column_allocate(values.column.physical, batch_rows, rows->scratch, out, rows->error));
    if (values.column.nulls) TRY(column_allow_nulls(out, batch_rows, rows->scratch, rows->error));
    vector_scatter(&values, rows->rows, rows->count, out);
    return STATUS_OK;
}

/* The same rows, with what the stand-ins of `call` will read. */
static Status enter(const Expr *call, const Selection *rows, Column *shared, Selection *out) {
    const Shorthand *shorthand = call->prepared;
    for (uint32_t index = 0; index < shorthand->shared_count; index++)
        if (call->arguments[index]->kind == EXPR_CALL)
            TRY(evaluate_by_row(rows, call->arguments[index], &shared[index]));
    *out = *rows;
    out->shared = shared;
    return STATUS_OK;
}

Status shorthand_evaluate(const Expr *call, const Selection *rows, Column *out) {
    const Shorthand *shorthand = call->prepared;
    Column shared[MAX_SHARED];
    Selection inside;
    TRY(enter(call, rows, shared, &inside));
    return selection_column(&inside, shorthand->body, out);
}

Status shorthand_filter(const Expr *call, const Selection *rows, uint32_t *kept,
                        uint32_t *kept_count) {
    const Shorthand *shorthand = call->prepared;
    Column shared[MAX_SHARED];
    Selection inside;
    TRY(enter(call, rows, shared, &inside));
    return selection_filter(&inside, shorthand->body, kept, kept_count);
}

static Status build_range(ExprBuilder *builder, const Expr *value, const Expr *low,
                          const Expr *high, const Expr **out) {
    const Expr *bounds[2];
    TRY(expr_call(builder, ">=", (const Expr *[]){value, low}, 2, &bounds[0]));
    TRY(expr_call(builder, "<=", (const Expr *[]){value, high}, 2, &bounds[1]));
    return expr_call(builder, "and", bounds, 2, out);
}

/* A leaf costs nothing to repeat, and written out, the bounds are plain for the planner to see. */
static Status bind_between(Call *call) {
    const Expr *const *arguments = call->arguments;
    if (arguments[0]->kind == EXPR_CALL) return STATUS_OK;
    return build_range(call->builder, arguments[0], arguments[1], arguments[2], &call->replacement);
}

static Status prepare_between(Call *call) {
    Shorthand range;
    TRY(shorthand_init(&range, call, 1));
    TRY(build_range(call->builder, range.shared[0], call->arguments[1], call->arguments[2],
                    &range.body));
    return shorthand_finish(&range, call);
}

static Status prepare_between_symmetric(Call *call) {
    Shorthand range;
    TRY(shorthand_init(&range, call, 3));
    const Expr *const *shared = range.shared;
    const Expr *orders[2];
    TRY(build_range(call->builder, shared[0], shared[1], shared[2], &orders[0]));
    TRY(build_range(call->builder, shared[0], shared[2], shared[1], &orders[1]));
    TRY(expr_call(call->builder, "or", orders, 2, &range.body));
    return shorthand_finish(&range, call);
}

/* A bound on the shared value: the `end` of the two shared ends, which argument `flag` includes. */
static Status build_bound(const Call *call, const Shorthand *range, const char *end, uint32_t flag,
                          const char *const comparisons[2], const Expr **out) {
    const Value *includes = call_constant(call, flag);
    if (!includes) return call_mismatch(call);
    const Expr *operands[] = {range->shared[0], NULL};
    TRY(expr_call(call->builder, end, &range->shared[1], 2, &operands[1]));
    return expr_call(call->builder, comparisons[includes->boolean], operands, 2, out);
}

/* A range with an end that is NULL is empty. */
static Status prepare_in_range(Call *call) {
    Shorthand range;
    const Expr *bounds[2];
    TRY(shorthand_init(&range, call, 3));
    TRY(build_bound(call, &range, "least", 3, (const char *[]){">", ">="}, &bounds[0]));
    TRY(build_bound(call, &range, "greatest", 4, (const char *[]){"<", "<="}, &bounds[1]));
    const Expr *choice[3];
    TRY(expr_call(call->builder, "is_null", range.shared, 1, &choice[0]));
    TRY(expr_constant(call->builder, type_of(TYPE_BOOLEAN), value_null(), &choice[1]));
    TRY(expr_call(call->builder, "and", bounds, 2, &choice[2]));
    TRY(expr_call(call->builder, "is_true", &choice[2], 1, &choice[2]));
    TRY(expr_call(call->builder, "case", choice, LENGTH(choice), &range.body));
    return shorthand_finish(&range, call);
}

static Status prepare_nullif(Call *call) {
    Shorthand choice;
    TRY(shorthand_init(&choice, call, 1));
    const Expr *value = choice.shared[0];
    const Expr *parts[] = {NULL, NULL, value};
    TRY(expr_call(call->builder, "=", (const Expr *[]){value, call->arguments[1]}, 2, &parts[0]));
    TRY(expr_constant(call->builder, value->type, value_null(), &parts[1]));
    TRY(expr_call(call->builder, "case", parts, LENGTH(parts), &choice.body));
    return shorthand_finish(&choice, call);
}

static Status bind_case_of(Call *call) { return call_unify(call, 2, 2); }

static Status prepare_case_of(Call *call) {
    Shorthand choice;
    TRY(shorthand_init(&choice, call, 1));
    const uint32_t count = call->count - 1;
    const Expr **parts =
        arena_copy(call->builder->arena, call->arguments + 1, count, sizeof(const Expr *));
    if (!parts) return fail_memory(call->error);
    for (uint32_t index = 0; index + 1 < count; index += 2) {
        const Expr *operands[] = {choice.shared[0], parts[index]};
        bool matches_nulls = call->function->variant;
        TRY(expr_call(call->builder, matches_nulls ? "is_distinct_from" : "=", operands, 2,
                      &parts[index]));
        if (matches_nulls) TRY(expr_call(call->builder, "not", &parts[index], 1, &parts[index]));
    }
    TRY(expr_call(call->builder, "case", parts, count, &choice.body));
    return shorthand_finish(&choice, call);
}

/* clang-format off */
const Function shorthand_functions[] = {
    {"between", {ARG_ANY, ARG_ANY, ARG_ANY}, .is_syntax = true, .bind = bind_between,
     .prepare = prepare_between, .evaluate = shorthand_evaluate, .filter = shorthand_filter},
    {"between_symmetric", {ARG_ANY, ARG_ANY, ARG_ANY}, .is_syntax = true,
     .prepare = prepare_between_symmetric, .evaluate = shorthand_evaluate},
    {"in_range", {ARG_ANY, ARG_ANY, ARG_ANY, ARG_BOOLEAN, ARG_BOOLEAN}, .is_syntax = true,
     .prepare = prepare_in_range, .evaluate = shorthand_evaluate},
    {"nullif", {ARG_ANY, ARG_ANY}, .prepare = prepare_nullif, .evaluate = shorthand_evaluate},
    {"case_of", {ARG_ANY, ARG_ANY, ARG_ANY, ARG_ANY}, .is_variadic = true, .is_syntax = true,
     .bind = bind_case_of, .prepare = prepare_case_of, .evaluate = shorthand_evaluate},
    {"case_of_alike", {ARG_ANY, ARG_ANY, ARG_ANY, ARG_ANY}, .is_variadic = true, .is_syntax = true,
     .variant = true, .bind = bind_case_of, .prepare = prepare_case_of,
     .evaluate = shorthand_evaluate},
    {0},
};
/* clang-format on */
