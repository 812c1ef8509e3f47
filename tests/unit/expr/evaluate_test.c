/* What scripts cannot see of expressions: which rows are decoded and blamed, what is borrowed, and
 * what substitution and printing give. The batch has two undecoded columns of BIGINT: `a` is the
 * row's number, and `b` is `a` modulo 3. */
#include "../harness.h"

#include "expr/expr.h"

enum { ROWS = 12, A = 0, B = 1, NO_ROW = ROWS };

typedef struct {
    FieldLoader loader;
    uint32_t decoded[2]; /* how many values of each column */
    uint32_t bad_row;    /* of `a` */

    Memory memory;
    Arena arena;
    Error error;
    ExprBuilder builder;
    Tick ticks[ROWS];
    Column columns[2];
    Batch batch;
    Evaluation evaluation;
    const Expr *a;
    const Expr *b;
} Fixture;

static Status load(FieldLoader *self, uint32_t field, const Tick *ticks, uint32_t count,
                   Arena *scratch, Column *out, Error *error) {
    Fixture *f = (Fixture *)self;
    TRY(column_allocate(PHYSICAL_I64, count, scratch, out, error));
    f->decoded[field] += count;
    for (uint32_t at = 0; at < count; at++) {
        uint32_t row = tick_event(ticks[at]);
        if (field == A && row == f->bad_row) return fail_row(error, at, STATUS_BAD_VALUE, "bad");
        ((int64_t *)out->values)[at] = field == A ? row : row % 3;
    }
    return STATUS_OK;
}

static void assert_ok(Status status) { assert_int_equal(status, STATUS_OK); }

static int set_up(void **state) {
    static Fixture fixture;
    Fixture *f = &fixture;
    *f = (Fixture){.loader = {load}, .bad_row = NO_ROW, .memory = memory_root(NULL, NULL)};
    f->arena = arena_in(&f->memory);
    f->builder = (ExprBuilder){.arena = &f->arena, .error = &f->error};
    for (uint32_t row = 0; row < ROWS; row++)
        f->ticks[row] = tick_of_event(row);
    f->columns[A] = (Column){.physical = PHYSICAL_I64, .field = A};
    f->columns[B] = (Column){.physical = PHYSICAL_I64, .field = B};
    f->batch = (Batch){ROWS, 2, f->columns, f->ticks, .loader = &f->loader};
    f->evaluation = (Evaluation){.rows = &f->batch, .scratch = &f->arena, .error = &f->error};
    assert_ok(expr_column(&f->builder, A, "a", type_of(TYPE_BIGINT), &f->a));
    assert_ok(expr_column(&f->builder, B, "b", type_of(TYPE_BIGINT), &f->b));
    *state = f;
    return 0;
}

static int tear_down(void **state) {
    Fixture *f = *state;
    arena_release(&f->arena);
    return f->memory.used_bytes != 0;
}

static const Expr *number(Fixture *f, int64_t integer) {
    const Expr *expr;
    assert_ok(expr_constant(&f->builder, type_of(TYPE_BIGINT), value_integer(integer), &expr));
    return expr;
}

/* The arguments end with NULL. */
static const Expr *call(Fixture *f, const char *name, ...) {
    const Expr *arguments[8];
    uint32_t count = 0;
    va_list rest;
    va_start(rest, name);
    for (const Expr *next = va_arg(rest, const Expr *); next; next = va_arg(rest, const Expr *))
        arguments[count++] = next;
    va_end(rest);
    const Expr *expr;
    assert_ok(expr_call(&f->builder, name, arguments, count, &expr));
    return expr;
}

static const Expr *binary(Fixture *f, const Expr *left, const char *name, const Expr *right) {
    return call(f, name, left, right, NULL);
}

static const Expr *b_is(Fixture *f, int64_t integer) {
    return binary(f, f->b, "=", number(f, integer));
}

static Column evaluate(Fixture *f, const Expr *expr) {
    Column column;
    assert_ok(expr_evaluate(expr, &f->evaluation, &column));
    return column;
}

static void assert_selects(Fixture *f, const Expr *condition, const uint32_t *rows,
                           uint32_t count) {
    uint32_t kept[ROWS];
    uint32_t kept_count;
    assert_ok(expr_select(condition, &f->evaluation, kept, &kept_count));
    assert_int_equal(kept_count, count);
    assert_memory_equal(kept, rows, count * sizeof *rows);
}

static void assert_prints(Fixture *f, const Expr *expr, const char *sql) {
    Buffer text = buffer_in(&f->memory);
    expr_print(expr, &text);
    assert_string_equal(buffer_string(&text), sql);
    buffer_release(&text);
}

static void a_column_is_borrowed(void **state) {
    Fixture *f = *state;
    Column column = evaluate(f, f->a);
    assert_ptr_equal(column.values, f->columns[A].values);
    evaluate(f, binary(f, f->a, "+", f->a));
    assert_int_equal(f->decoded[A], ROWS);
}

static void and_decodes_only_the_rows_kept(void **state) {
    Fixture *f = *state;
    f->bad_row = 5;
    const Expr *condition = binary(f, b_is(f, 1), "and", binary(f, f->a, ">", number(f, 4)));
    assert_selects(f, condition, (const uint32_t[]){7, 10}, 2);
    assert_int_equal(f->decoded[A], ROWS / 3);
}

static void case_decodes_only_the_rows_of_a_branch(void **state) {
    Fixture *f = *state;
    Column column = evaluate(f, call(f, "case", b_is(f, 2), f->a, number(f, -1), NULL));
    for (int64_t row = 0; row < ROWS; row++)
        assert_true(column_get(&column, (size_t)row).integer == (row % 3 == 2 ? row : -1));
    assert_int_equal(f->decoded[A], ROWS / 3);
}

static void errors_name_the_row_of_the_batch(void **state) {
    Fixture *f = *state;
    const Expr *quotient = binary(f, number(f, 1), "/", binary(f, f->a, "-", number(f, 7)));
    const Expr *inner = call(f, "if", binary(f, f->a, ">", number(f, 2)), quotient, f->b, NULL);
    const Expr *outer = call(f, "if", b_is(f, 1), inner, f->b, NULL);
    Column column;
    assert_int_equal(expr_evaluate(outer, &f->evaluation, &column), STATUS_DIVISION_BY_ZERO);
    assert_int_equal(f->error.row, 7);
    assert_string_equal(f->error.message, "division by zero in 1 / (a - 7), where a - 7 is 0");

    f->bad_row = 10;
    assert_int_equal(expr_evaluate(outer, &f->evaluation, &column), STATUS_BAD_VALUE);
    assert_int_equal(f->error.row, 10);
}

static void a_failing_constant_waits_for_a_row(void **state) {
    Fixture *f = *state;
    const Expr *quotient = binary(f, number(f, 1), "/", number(f, 0));
    Column column;
    assert_int_equal(expr_evaluate(quotient, &f->evaluation, &column), STATUS_DIVISION_BY_ZERO);
    f->batch.count = 0;
    evaluate(f, quotient);
}

static void shorthands_evaluate_their_operand_once(void **state) {
    Fixture *f = *state;
    const Expr *nested = binary(f, f->a, "+", number(f, 0));
    for (int depth = 0; depth < 120; depth++) {
        nested = binary(f, nested, "nullif", number(f, 4));
        nested = call(f, "case_of", nested, number(f, 1), number(f, 1), number(f, 7), number(f, 7),
                      number(f, 4), NULL);
    }
    const Expr *in_range = call(f, "between", nested, number(f, 5), number(f, 9), NULL);
    assert_selects(f, binary(f, b_is(f, 1), "and", in_range), (const uint32_t[]){7}, 1);
    assert_int_equal(f->decoded[A], ROWS / 3);
}

static void substitution_folds_and_prepares_again(void **state) {
    Fixture *f = *state;
    const Expr *listed =
        call(f, "in", f->a, binary(f, f->b, "*", number(f, 2)), number(f, 9), NULL);
    const Expr *replacements[] = {binary(f, f->a, "+", f->b), number(f, 3)};
    const Expr *result;
    assert_ok(expr_substitute(&f->builder, listed, replacements, &result));
    assert_prints(f, result, "a + b IN (6, 9)");
    assert_true(
        expr_equal(result, call(f, "in", replacements[A], number(f, 6), number(f, 9), NULL)));
    assert_selects(f, result, (const uint32_t[]){6, 9}, 2);
}

static void connectives_flatten_and_print(void **state) {
    Fixture *f = *state;
    const Expr *known = call(f, "not", call(f, "is_null", f->a, NULL), NULL);
    const Expr *ranged = call(f, "between", f->a, f->b, number(f, 9), NULL);
    const Expr *either = binary(f, b_is(f, 0), "or", b_is(f, 1));
    const Expr *all = binary(f, binary(f, known, "and", either), "AND", ranged);
    assert_int_equal(all->argument_count, 4);
    assert_prints(f, all, "a IS NOT NULL AND (b = 0 OR b = 1) AND a >= b AND a <= 9");
}

static void batching_does_not_change_rand(void **state) {
    Fixture *f = *state;
    const Expr *random = call(f, "rand", NULL);
    assert_true(expr_is_volatile(random));
    assert_false(expr_equal(random, call(f, "rand", NULL)));
    Column whole = evaluate(f, random);
    Column chosen = evaluate(f, call(f, "if", b_is(f, 1), random, f->a, NULL));
    f->evaluation.first_row_number = 7;
    Column later = evaluate(f, random);
    assert_int_equal(column_compare(&whole, 7, &chosen, 7), 0);
    assert_int_equal(column_compare(&whole, 7, &later, 0), 0);
    assert_int_not_equal(column_compare(&whole, 0, &later, 0), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_column_is_borrowed, set_up, tear_down),
        cmocka_unit_test_setup_teardown(and_decodes_only_the_rows_kept, set_up, tear_down),
        cmocka_unit_test_setup_teardown(case_decodes_only_the_rows_of_a_branch, set_up, tear_down),
        cmocka_unit_test_setup_teardown(errors_name_the_row_of_the_batch, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_failing_constant_waits_for_a_row, set_up, tear_down),
        cmocka_unit_test_setup_teardown(shorthands_evaluate_their_operand_once, set_up, tear_down),
        cmocka_unit_test_setup_teardown(substitution_folds_and_prepares_again, set_up, tear_down),
        cmocka_unit_test_setup_teardown(connectives_flatten_and_print, set_up, tear_down),
        cmocka_unit_test_setup_teardown(batching_does_not_change_rand, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
