/* Saved state is divided by key group, so a key's group may never change. The expected groups were
 * worked out in Python from the definition in base/hash.h. */
#include "../harness.h"

#include "runtime/key.h"

static KeyGroup group_of(TypeKind kind, Value value, uint64_t seed) {
    Memory memory = memory_root(NULL, NULL);
    Arena scratch = arena_in(&memory);
    Error error;
    const Field field = {"key", type_of(kind)};
    const uint32_t first = 0;
    KeyLayout layout;
    Column column;
    KeyBatch keys;
    assert_int_equal(
        key_layout_init(&layout, &memory, (Schema){&field, 1}, (ColumnList){&first, 1}, 0, &error),
        STATUS_OK);
    assert_int_equal(column_repeat(type_physical(field.type), &value, 1, &scratch, &column, &error),
                     STATUS_OK);
    assert_int_equal(key_batch_make(&layout, &column, 1, seed, &scratch, &keys, &error), STATUS_OK);
    KeyGroup group = key_group(&layout, keys.words, 1);
    key_layout_release(&layout, &memory);
    arena_release(&scratch);
    return group;
}

static void groups_are_frozen_whatever_the_seed(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 3; seed++) {
        assert_int_equal(group_of(TYPE_BIGINT, value_integer(42), seed), 100);
        assert_int_equal(group_of(TYPE_BIGINT, value_null(), seed), 125);
        assert_int_equal(group_of(TYPE_VARCHAR, value_text(bytes_of("OAK")), seed), 33);
        assert_int_equal(group_of(TYPE_VARCHAR, value_text(bytes_of("a key of many bytes")), seed),
                         6);
    }
}

static void equal_doubles_share_a_group(void **state) {
    (void)state;
    assert_int_equal(group_of(TYPE_DOUBLE, value_real(-0.0), 0),
                     group_of(TYPE_DOUBLE, value_real(0.0), 0));
    assert_int_equal(group_of(TYPE_DOUBLE, value_real(-NAN), 0),
                     group_of(TYPE_DOUBLE, value_real(NAN), 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_are_frozen_whatever_the_seed),
        cmocka_unit_test(equal_doubles_share_a_group),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
