/* Integers in order, repeats included, that can be read by position. It is a B+ tree whose branches
 * know the least key and the number of keys beneath each child.
 *
 *   branch          | 1 (4) | 7 (3) | 9 (4) |
 *   leaves   | 1 2 2 5 |  | 7 8 9 |  | 9 12 40 41 |
 *
 * A small set is one leaf, which grows with it. Nodes are never joined, only freed when empty. */
#pragma once

#include "base/memory.h"

/* All zeros is empty. */
typedef struct {
    void *root;
    uint32_t height; /* the levels of branches */
    uint64_t count;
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

/* `position` is less than `count`. */
int128 sorted_keys_at(const SortedKeys *keys, KeyStorage storage, uint64_t position);

void sorted_keys_release(SortedKeys *keys, KeyStorage storage);
