/* Every function, on every physical type, must give the same result by each road: adding the rows
 * that count, merging slices, taking other rows back, and passing through a save. */
#include "../harness.h"

#include <stdlib.h>

#include "aggregate/accumulators.h"

enum { ROWS = 300, STATE_WORDS = 64 };

typedef struct {
    uint64_t words[STATE_WORDS];
} State;

typedef struct {
    Memory memory; /* for the fixture, which never runs out */
    Memory states;
    size_t allocations_left;
    Arena arena;
    Error error;
    AggregateCall call;
    Column column;
    Accumulators *accumulators;
    State first, second;
} Fixture;

static void *resize_until_spent(void *context, void *block, size_t old_bytes, size_t new_bytes) {
    (void)old_bytes;
    size_t *left = context;
    if (new_bytes > 0) return (*left)-- == 0 ? NULL : realloc(block, new_bytes);
    free(block);
    return NULL;
}

static Value draw(Random *random, Type type, int64_t least, Arena *arena) {
    int64_t number = least + (int64_t)random_below(random, 90);
    if (random_below(random, 10) == 0) return value_null();
    if (type.kind == TYPE_DOUBLE) return value_real((double)number / 8);
    if (type.kind == TYPE_DECIMAL) return (Value){.wide = (int128)number * INT64_MAX};
    if (type.kind == TYPE_BIGINT) return value_integer(number);
    int width = number % 2 ? 1 : 20;
    return value_text(bytes_of(number ? arena_format(arena, "%*d", width, (int)number) : ""));
}

/* Returns false if the function does not take the type. */
static bool set_up(Fixture *fixture, const char *name, Type type, bool distinct) {
    *fixture = (Fixture){.memory = memory_root(NULL, NULL), .allocations_left = SIZE_MAX};
    fixture->states = memory_root(resize_until_spent, &fixture->allocations_left);
    fixture->arena = arena_in(&fixture->memory);
    Arena *arena = &fixture->arena;
    Error *error = &fixture->error;
    assert_false(column_allocate(type_physical(type), ROWS, arena, &fixture->column, error));
    assert_false(column_allow_nulls(&fixture->column, ROWS, arena, error));
    Random random = {.seed = 1};
    int64_t least = strcmp(name, "GEOMEAN") == 0 ? 1 : -30; /* a negative would make it NULL */
    for (size_t row = 0; row < ROWS; row++) {
        Value value = draw(&random, type, least, arena);
        column_set(&fixture->column, row, &value);
    }

    ExprBuilder builder = {.arena = arena, .error = error};
    const Expr *arguments[2];
    assert_false(expr_column(&builder, 0, "x", type, &arguments[0]));
    arguments[1] = arguments[0];
    AggregateRequest request = {.name = name, .arguments = arguments, .distinct = distinct};
    request.argument_count =
        strstr(name, "ARG_") || strstr(name, "_BY") || strstr(name, "OBJECT") ? 2 : 1;
    if (strstr(name, "PERCENTILE") || strstr(name, "QUANTILE")) {
        Value fraction = value_real(0.75);
        assert_false(expr_constant(&builder, type_of(TYPE_DOUBLE), fraction, &arguments[1]));
        request.argument_count = 2;
    }
    return aggregate_bind(&builder, &request, &fixture->call) == STATUS_OK &&
           fixture->call.inputs[0]->kind == EXPR_COLUMN;
}

static Status start(Fixture *fixture, AccumulatorNeeds needs) {
    TRY(accumulators_new(&fixture->states, &fixture->call, 1, needs, &fixture->accumulators,
                         &fixture->error));
    assert_true(accumulators_size_bytes(fixture->accumulators) <= sizeof(State));
    return STATUS_OK;
}

static void stop(Fixture *fixture) {
    if (!fixture->accumulators) return;
    accumulators_clear(fixture->accumulators, &fixture->first);
    accumulators_clear(fixture->accumulators, &fixture->second);
    accumulators_free(fixture->accumulators);
    fixture->accumulators = NULL;
    assert_int_equal(fixture->states.used_bytes, 0);
}

static Status apply(Fixture *fixture, State *state, uint32_t first, uint32_t last, bool retracts) {
    void *states[ROWS];
    uint8_t retractions[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        states[row] = state;
        retractions[row] = retracts;
    }
    Column column = column_from(fixture->column, first);
    Batch rows = {
        .count = last - first, .width = 1, .columns = &column, .retractions = retractions};
    return accumulators_apply(fixture->accumulators, &rows, states, first, &fixture->arena,
                              &fixture->error);
}

static Status read_value(Fixture *fixture, void *state, Value *out) {
    Column column;
    TRY(accumulators_values(fixture->accumulators, &state, 1, &fixture->arena, &column,
                            &fixture->error));
    *out = column_get(&column, 0);
    return STATUS_OK;
}

static Status save(Fixture *fixture, const State *state, Bytes *out) {
    Buffer saved = buffer_in(&fixture->memory);
    accumulators_save(fixture->accumulators, state, &saved);
    Status status = buffer_status(&saved, &fixture->error);
    *out = (Bytes){arena_string(&fixture->arena, buffer_bytes(&saved)), saved.length};
    buffer_release(&saved);
    return status;
}

/* ---- The roads. Each ends with rows 200 to 299 in `first`. ---- */

static Status by_adding(Fixture *fixture) {
    TRY(start(fixture, (AccumulatorNeeds){.hash_seed = 1}));
    return apply(fixture, &fixture->first, 200, ROWS, false);
}

static Status by_merging(Fixture *fixture) {
    TRY(start(fixture, (AccumulatorNeeds){.merges = true, .hash_seed = 2}));
    TRY(apply(fixture, &fixture->second, 200, 230, false));
    TRY(apply(fixture, &fixture->first, 230, 260, false));
    TRY(apply(fixture, &fixture->second, 260, ROWS, false));
    void *target = &fixture->first;
    void *source = &fixture->second;
    return accumulators_merge(fixture->accumulators, &target, &source, 1, &fixture->error);
}

static Status by_sliding(Fixture *fixture) {
    TRY(start(fixture, (AccumulatorNeeds){.removes = true, .hash_seed = 3}));
    TRY(apply(fixture, &fixture->first, 0, 100, false));
    TRY(apply(fixture, &fixture->first, 0, 99, true));
    TRY(apply(fixture, &fixture->first, 100, ROWS, false));
    return apply(fixture, &fixture->first, 99, 200, true);
}

static Status travel(Fixture *fixture, Status road(Fixture *), Value *out) {
    TRY(road(fixture));
    Bytes saved;
    Bytes saved_again;
    TRY(save(fixture, &fixture->first, &saved));
    accumulators_clear(fixture->accumulators, &fixture->second);
    Reader in = {.rest = saved};
    TRY(accumulators_restore(fixture->accumulators, &fixture->second, &in, &fixture->error));
    TRY(save(fixture, &fixture->second, &saved_again));
    assert_true(bytes_equal(saved, saved_again));
    return read_value(fixture, &fixture->second, out);
}

/* Fails one allocation after another, until the road is passed. */
static Value arrive(Fixture *fixture, Status road(Fixture *)) {
    Value value = value_null();
    Status status = STATUS_MEMORY;
    for (size_t allowed = 0; status == STATUS_MEMORY; allowed += 1 + allowed / 16) {
        fixture->allocations_left = allowed;
        status = travel(fixture, road, &value);
        stop(fixture);
    }
    assert_int_equal(status, STATUS_OK);
    return value;
}

static void expect_same(const Fixture *fixture, Value a, Value b) {
    Physical physical = type_physical(fixture->call.type);
    bool is_close = physical == PHYSICAL_F64 && fabs(a.real - b.real) <= 1e-12 * fabs(a.real);
    if (a.is_null || b.is_null || (!is_close && value_compare(physical, &a, &b) != 0))
        fail_msg("%s differs", fixture->call.label);
}

static void all_roads_give_one_result(void **state) {
    (void)state;
    const Type types[] = {type_of(TYPE_BIGINT), type_of(TYPE_DOUBLE), type_decimal(30, 2),
                          type_of(TYPE_VARCHAR)};
    for (size_t function = 0; aggregate_name(function); function++) {
        for (size_t variant = 0; variant < 2 * LENGTH(types); variant++) {
            Fixture fixture;
            if (set_up(&fixture, aggregate_name(function), types[variant / 2], variant % 2)) {
                Value expected = arrive(&fixture, by_adding);
                expect_same(&fixture, expected, arrive(&fixture, by_merging));
                expect_same(&fixture, expected, arrive(&fixture, by_sliding));
            }
            arena_release(&fixture.arena);
        }
    }
}

/* The result for `values`, after the first `gone` of them have been taken back. */
static double slide_over(const char *name, const double *values, uint32_t count, uint32_t gone) {
    Fixture fixture;
    assert_true(set_up(&fixture, name, type_of(TYPE_DOUBLE), false));
    fixture.column = (Column){.values = (double *)values, .physical = PHYSICAL_F64};
    Value value = value_null();
    assert_false(start(&fixture, (AccumulatorNeeds){.removes = true}));
    assert_false(apply(&fixture, &fixture.first, 0, count, false));
    assert_false(apply(&fixture, &fixture.first, 0, gone, true));
    assert_false(read_value(&fixture, &fixture.first, &value));
    stop(&fixture);
    arena_release(&fixture.arena);
    return value.real;
}

static void a_sliding_sum_forgets_what_has_left(void **state) {
    (void)state;
    const double values[] = {NAN, -INFINITY, 1.7e308, 1.7e308, -5e-324, 1e17, 1, 1};
    assert_true(isnan(slide_over("SUM", values, 8, 0)));
    assert_true(slide_over("SUM", values, 8, 1) == -INFINITY);
    assert_true(slide_over("SUM", values, 8, 2) == INFINITY);
    assert_true(slide_over("SUM", values, 5, 4) == -5e-324);
    assert_true(slide_over("SUM", values, 8, 6) == 2);
    assert_true(slide_over("VAR_POP", values, 8, 6) == 0);
}

static void a_sliding_sum_rounds_once(void **state) {
    (void)state;
    const double values[] = {0x1p53, 1, 0x1p-200};
    assert_true(slide_over("SUM", values, 2, 0) == 0x1p53);
    assert_true(slide_over("SUM", values, 3, 0) == 0x1p53 + 2);
}

static void a_sliding_variance_survives_a_large_mean(void **state) {
    (void)state;
    const double values[] = {7, 1e15 + 4, 1e15 + 7, 1e15 + 13, 1e15 + 16};
    assert_true(slide_over("VAR_SAMP", values, 5, 1) == 30);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_roads_give_one_result),
        cmocka_unit_test(a_sliding_sum_forgets_what_has_left),
        cmocka_unit_test(a_sliding_sum_rounds_once),
        cmocka_unit_test(a_sliding_variance_survives_a_large_mean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
