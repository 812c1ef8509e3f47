/* A treap's rotations change only the subtrees on the paths from an item, and from its two
 * neighbours, to the root. So those paths are counted again after each change. */
#include "base/counted_set.h"

static size_t count_of(const SetLink *link) {
    return link ? ((const CountedLink *)link)->count : 0;
}

static void recount_from(SetLink *link) {
    for (; link; link = link->parent)
        ((CountedLink *)link)->count =
            count_of(link->children[0]) + count_of(link->children[1]) + 1;
}

void counted_insert_before(OrderedSet *set, SetLink *next, CountedLink *item) {
    item->count = 1;
    set_insert_before(set, next, &item->link);
    recount_from(set_previous(&item->link));
    recount_from(next);
    recount_from(&item->link);
}

void counted_remove(OrderedSet *set, CountedLink *item) {
    SetLink *previous = set_previous(&item->link);
    SetLink *next = set_next(&item->link);
    set_remove(set, &item->link);
    recount_from(previous);
    recount_from(next);
}

size_t counted_size(const OrderedSet *set) { return count_of(set->root); }

CountedLink *counted_at(const OrderedSet *set, size_t position) {
    SetLink *link = set->root;
    while (link && position != count_of(link->children[0])) {
        bool is_after = position > count_of(link->children[0]);
        if (is_after) position -= count_of(link->children[0]) + 1;
        link = link->children[is_after];
    }
    return (CountedLink *)link;
}

size_t counted_position(const CountedLink *item) {
    size_t position = count_of(item->link.children[0]);
    for (const SetLink *link = &item->link; link->parent; link = link->parent)
        if (link->parent->children[1] == link) position += count_of(link->parent->children[0]) + 1;
    return position;
}
