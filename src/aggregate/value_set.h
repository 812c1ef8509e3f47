/* The distinct values of a group, as a method's state. If rows may be taken back, each value has a
 * count of its copies. The values are those of the aggregate's first argument, and never NULL.
 *
 * A slot is one or two words of key, and then any count. The first values lie in the set itself, so
 * a tiny set allocates nothing. After that they are in a table with linear probing, in which a key
 * of all zeros marks a free slot; the value that has that key is counted apart. */
#pragma once

#include "aggregate/aggregate.h"

enum { VALUE_SET_INLINE_WORDS = 2 };

typedef struct {
    union {
        uint64_t *table;
        uint64_t inline_slots[VALUE_SET_INLINE_WORDS];
    };
    uint32_t used;     /* slots */
    uint32_t capacity; /* of the table: a power of two, or 0 while there is none */
    uint64_t zero_copies;
} ValueSet;

static inline int64_t value_set_count(const ValueSet *set) {
    return (int64_t)set->used + (set->zero_copies > 0);
}

/* Each row's state is a ValueSet. Unless `changed` is NULL, it is given the blocks of the rows
 * that brought a value's first copy, or took its last, and NULL for the others. */
MUST_USE Status value_set_add(const MethodContext *context, const MethodRows *rows, void **changed,
                              Error *error);
void value_set_remove(const MethodContext *context, const MethodRows *rows, void **changed);

/* These fit the fields of a Method. */
MUST_USE Status value_set_merge(const MethodContext *context, void *target, const void *source,
                                Error *error);
void value_set_save(const MethodContext *context, const void *state, Buffer *out);
MUST_USE Status value_set_restore(const MethodContext *context, void *state, Reader *in,
                                  Error *error);
void value_set_release(const MethodContext *context, void *state);
