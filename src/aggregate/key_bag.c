#include "aggregate/key_bag.h"

#include "base/hash.h"
#include "base/integer.h"

bool key_bag_add(KeyBag *bag, KeyStorage storage, int128 key) {
    if (bag->is_sorted || storage.key_bytes > sizeof(int64_t))
        return sorted_keys_add(&bag->sorted, storage, key);
    int64_t *loose = memory_grow(storage.memory, bag->loose, &bag->loose_capacity,
                                 bag->loose_count + 1, sizeof *loose);
    if (!loose) return false;
    loose[bag->loose_count++] = (int64_t)key;
    bag->loose = loose;
    return true;
}

bool key_bag_add_all(KeyBag *bag, KeyStorage storage, const KeyBag *other) {
    for (size_t index = 0; index < other->loose_count; index++)
        if (!key_bag_add(bag, storage, other->loose[index])) return false;
    for (uint64_t index = 0; index < other->sorted.count; index++)
        if (!key_bag_add(bag, storage, sorted_keys_at(&other->sorted, storage, index)))
            return false;
    return true;
}

bool key_bag_sort(KeyBag *bag, KeyStorage storage) {
    for (; bag->loose_count > 0; bag->loose_count--)
        if (!sorted_keys_add(&bag->sorted, storage, bag->loose[bag->loose_count - 1])) return false;
    memory_free(storage.memory, bag->loose, bag->loose_capacity * sizeof(int64_t));
    *bag = (KeyBag){.sorted = bag->sorted, .is_sorted = true};
    return true;
}

bool key_bag_remove(KeyBag *bag, KeyStorage storage, int128 key) {
    if (!bag->is_sorted && !key_bag_sort(bag, storage)) return false;
    sorted_keys_remove(&bag->sorted, storage, key);
    return true;
}

/* Moves the keys of [first, last) that are less than `pivot`, or with `or_equal` no more, to the
 * front, and returns where the others start. It takes no branch on the keys. */
static size_t move_lesser_first(int64_t *keys, size_t first, size_t last, int64_t pivot,
                                bool or_equal) {
    for (size_t index = first; index < last; index++) {
        int64_t key = keys[index];
        keys[index] = keys[first];
        keys[first] = key;
        first += or_equal ? key <= pivot : key < pivot;
    }
    return first;
}

/* Puts the key of that position in its place, with none that is less after it (Hoare's FIND). The
 * pivots depend on an address, so that input cannot be chosen to make them bad. */
static void select_position(int64_t *keys, size_t count, size_t position) {
    uint64_t random = (uintptr_t)keys;
    for (size_t first = 0, last = count; first <= position && first < last;) {
        random = hash_word(random, last - first);
        int64_t pivot = keys[first + random % (last - first)];
        size_t equal = move_lesser_first(keys, first, last, pivot, false);
        if (position < equal)
            last = equal;
        else
            first = move_lesser_first(keys, equal, last, pivot, true);
    }
}

bool key_bag_read(KeyBag *bag, KeyStorage storage, uint64_t position, int128 pair[2]) {
    if (bag->was_read && !bag->is_sorted && !key_bag_sort(bag, storage)) return false;
    bag->was_read = true;
    uint64_t next = min_size(position + 1, key_bag_count(bag) - 1);
    if (bag->loose_count == 0) {
        pair[0] = sorted_keys_at(&bag->sorted, storage, position);
        pair[1] = sorted_keys_at(&bag->sorted, storage, next);
        return true;
    }
    select_position(bag->loose, bag->loose_count, position);
    int64_t following = bag->loose[next];
    for (size_t index = next; index < bag->loose_count; index++)
        following = min_i64(following, bag->loose[index]);
    pair[0] = bag->loose[position];
    pair[1] = following;
    return true;
}

void key_bag_release(KeyBag *bag, KeyStorage storage) {
    memory_free(storage.memory, bag->loose, bag->loose_capacity * sizeof(int64_t));
    sorted_keys_release(&bag->sorted, storage);
}
