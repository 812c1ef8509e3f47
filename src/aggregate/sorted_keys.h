/* Integers in order, repeats included, that can be read by position.
 *
 *   blocks   | 1 2 2 5 | 7 8 9 | 9 12 40 41 |
 *                      ^ finger, with 4 keys before it
 *
 * A block holds a few hundred keys at most, so a change moves few bytes and a key costs little more
 * than its own. A finger stays near the position that is read, so reading it takes no search. */
#pragma once

#include "base/memory.h"

typedef struct KeyBlock KeyBlock;

/* All zeros is empty. */
typedef struct {
    KeyBlock **blocks; /* none is empty */
    size_t block_count;
    size_t block_capacity;
    uint64_t count;
    size_t finger;
    uint64_t before_finger;
} SortedKeys;

/* What all the sets of one aggregate share. */
typedef struct {
    Memory *memory;
    size_t key_bytes; /* 8 or 16 */
} KeyStorage;

/* Returns false if memory has run out. */
MUST_USE bool sorted_keys_add(SortedKeys *keys, KeyStorage storage, int128 key);

/* Removes one copy, if there is one. */
void sorted_keys_remove(SortedKeys *keys, KeyStorage storage, int128 key);

/* Moves the finger to a position, which is less than `count`. */
void sorted_keys_point_at(SortedKeys *keys, uint64_t position);

/* Takes time in proportion to the number of blocks between the finger and the position. */
int128 sorted_keys_at(const SortedKeys *keys, KeyStorage storage, uint64_t position);

void sorted_keys_release(SortedKeys *keys, KeyStorage storage);
