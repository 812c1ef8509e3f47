/* The tree must agree with a plain count of each key, as it grows tall and shrinks to nothing. */
#include "../harness.h"

#include "aggregate/sorted_keys.h"

enum { DIFFERENT_KEYS = 200, CHANGES = 60000 };

static void expect_contents(const SortedKeys *keys, KeyStorage storage, const uint32_t *copies) {
    uint64_t position = 0;
    for (int key = 0; key < DIFFERENT_KEYS; key++)
        for (uint32_t copy = 0; copy < copies[key]; copy++)
            assert_true(sorted_keys_at(keys, storage, position++) == key - DIFFERENT_KEYS / 2);
    assert_int_equal(keys->count, position);
}

static void grow_and_shrink(size_t key_bytes) {
    Memory memory = memory_root(NULL, NULL);
    KeyStorage storage = {&memory, key_bytes};
    SortedKeys keys = {0};
    uint32_t copies[DIFFERENT_KEYS] = {0};
    Random random = {.seed = 1};
    for (int change = 0; change < CHANGES; change++) {
        int key = (int)random_below(&random, DIFFERENT_KEYS);
        uint64_t adds_in_ten = change < CHANGES / 3 ? 9 : 0;
        if (random_below(&random, 10) < adds_in_ten) {
            assert_true(sorted_keys_add(&keys, storage, key - DIFFERENT_KEYS / 2));
            copies[key]++;
        } else {
            sorted_keys_remove(&keys, storage, key - DIFFERENT_KEYS / 2);
            copies[key] -= copies[key] > 0;
        }
        if (change % 1000 == 0) expect_contents(&keys, storage, copies);
    }
    assert_int_equal(keys.count, 0);
    sorted_keys_release(&keys, storage);
    assert_int_equal(memory.used_bytes, 0);
}

static void keys_stay_in_order(void **state) {
    (void)state;
    grow_and_shrink(sizeof(int64_t));
    grow_and_shrink(sizeof(int128));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(keys_stay_in_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
