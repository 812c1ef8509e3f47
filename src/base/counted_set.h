/* An ordered set whose items can also be found by position, in O(log n). Each link knows how many
 * lie beneath it. Search it as any other, but change it only through these calls. */
#pragma once

#include "base/ordered_set.h"

typedef struct {
    SetLink link;
    size_t count; /* of the items in its subtree */
} CountedLink;

/* Puts `item` just before `next`, or last if that is NULL. */
void counted_insert_before(OrderedSet *set, SetLink *next, CountedLink *item);
void counted_remove(OrderedSet *set, CountedLink *item);

size_t counted_size(const OrderedSet *set);

/* Positions count from 0. Past the end there is NULL. */
CountedLink *counted_at(const OrderedSet *set, size_t position);
size_t counted_position(const CountedLink *item);
