/* A stable sort of items by a 64-bit key, which settles most comparisons without a call. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    uint64_t key;
    union {
        void *pointer;
        size_t index;
    };
} SortEntry;

/* Orders two entries with equal keys. */
typedef int TieBreak(const void *context, const SortEntry *a, const SortEntry *b);

/* A key that orders as the signed `value` does. */
static inline uint64_t sort_key_of(int64_t value) { return (uint64_t)value ^ (UINT64_C(1) << 63); }

/* `tie_break` is optional. Entries that are in order already cost one pass and no memory. */
MUST_USE Status sort_entries(SortEntry *entries, size_t count, TieBreak *tie_break,
                             const void *context, Arena *scratch, Error *error);
