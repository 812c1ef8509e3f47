#include "base/ordered_set.h"

#include "base/hash.h"

enum { BEFORE, AFTER };

static uint64_t priority(const SetLink *link) {
    return hash_word(0, hash_word(0, (uintptr_t)link));
}

static SetLink *outermost(SetLink *link, int side) {
    while (link && link->children[side])
        link = link->children[side];
    return link;
}

static SetLink *neighbour(const SetLink *link, int side) {
    if (link->children[side]) return outermost(link->children[side], !side);
    while (link->parent && link->parent->children[side] == link)
        link = link->parent;
    return link->parent;
}

/* The pointer by which `link` is reached from above. */
static SetLink **holder(OrderedSet *set, const SetLink *link) {
    SetLink *parent = link->parent;
    return parent ? &parent->children[parent->children[AFTER] == link] : &set->root;
}

static void rotate_up(OrderedSet *set, SetLink *link) {
    SetLink *parent = link->parent;
    int side = parent->children[AFTER] == link;
    SetLink *between = link->children[!side];
    *holder(set, parent) = link;
    link->parent = parent->parent;
    link->children[!side] = parent;
    parent->parent = link;
    parent->children[side] = between;
    if (between) between->parent = parent;
}

SetLink *set_seek(const OrderedSet *set, SetPrecedes *precedes, const void *sought) {
    SetLink *found = NULL;
    for (SetLink *link = set->root; link;) {
        bool goes_after = precedes(link, sought);
        if (!goes_after) found = link;
        link = link->children[goes_after];
    }
    return found;
}

void set_insert_before(OrderedSet *set, SetLink *next, SetLink *link) {
    *link = (SetLink){0};
    if (!set->root) {
        set->root = link;
        return;
    }
    bool hangs_from_next = next && !next->children[BEFORE];
    link->parent =
        hangs_from_next ? next : outermost(next ? next->children[BEFORE] : set->root, AFTER);
    link->parent->children[hangs_from_next ? BEFORE : AFTER] = link;
    uint64_t own = priority(link);
    while (link->parent && own > priority(link->parent))
        rotate_up(set, link);
}

void set_remove(OrderedSet *set, SetLink *link) {
    SetLink **children = link->children;
    while (children[BEFORE] && children[AFTER])
        rotate_up(set, children[priority(children[AFTER]) > priority(children[BEFORE])]);
    SetLink *child = children[BEFORE] ? children[BEFORE] : children[AFTER];
    *holder(set, link) = child;
    if (child) child->parent = link->parent;
}

SetLink *set_first(const OrderedSet *set) { return outermost(set->root, BEFORE); }
SetLink *set_last(const OrderedSet *set) { return outermost(set->root, AFTER); }
SetLink *set_next(const SetLink *link) { return neighbour(link, AFTER); }
SetLink *set_previous(const SetLink *link) { return neighbour(link, BEFORE); }
