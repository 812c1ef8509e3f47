/* Items kept in order, with O(log n) search, insertion and removal. It is a treap (Seidel and
 * Aragon, 1996) whose links are embedded in the items, so it never allocates. A link's priority
 * comes from its address, which shapes the tree but never the order. */
#pragma once

#include "base/compiler.h"

typedef struct SetLink {
    struct SetLink *children[2];
    struct SetLink *parent;
} SetLink;

typedef struct {
    SetLink *root;
} OrderedSet;

/* Whether the item of `link` comes before the place that is sought. */
typedef bool SetPrecedes(const SetLink *link, const void *sought);

/* The first item that does not precede `sought`, or NULL. */
SetLink *set_seek(const OrderedSet *set, SetPrecedes *precedes, const void *sought);

/* Puts `link` just before `next`, or last if that is NULL. */
void set_insert_before(OrderedSet *set, SetLink *next, SetLink *link);
void set_remove(OrderedSet *set, SetLink *link);

/* These give NULL if there is no such item. */
SetLink *set_first(const OrderedSet *set);
SetLink *set_last(const OrderedSet *set);
SetLink *set_next(const SetLink *link);
SetLink *set_previous(const SetLink *link);
