/* Integers, repeats included, of which one or two are wanted by their position in order.
 *
 * Most groups are read once, when they are complete. So keys of one word lie loose at first, and
 * the first reading selects among them in linear time. A second reading, or a removal, shows that
 * the group is being followed as it changes, and the keys then move to a tree for good. */
#pragma once

#include "aggregate/sorted_keys.h"

/* All zeros is empty. */
typedef struct {
    int64_t *loose;
    size_t loose_count;
    size_t loose_capacity;
    SortedKeys sorted; /* empty while any key is loose */
    bool was_read;
    bool is_sorted;
} KeyBag;

static inline uint64_t key_bag_count(const KeyBag *bag) {
    return bag->loose_count + bag->sorted.count;
}

/* All of these return false if memory has run out. */
MUST_USE bool key_bag_add(KeyBag *bag, KeyStorage storage, int128 key);
MUST_USE bool key_bag_add_all(KeyBag *bag, KeyStorage storage, const KeyBag *other);

/* Removes one copy, if there is one. */
MUST_USE bool key_bag_remove(KeyBag *bag, KeyStorage storage, int128 key);

/* Puts all the keys in `sorted`. */
MUST_USE bool key_bag_sort(KeyBag *bag, KeyStorage storage);

/* Gives the key at `position` and the one after it, or the same again if it is the last. */
MUST_USE bool key_bag_read(KeyBag *bag, KeyStorage storage, uint64_t position, int128 pair[2]);

void key_bag_release(KeyBag *bag, KeyStorage storage);
