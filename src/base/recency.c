#include "base/recency.h"

void recency_append(RecencyList *list, Recency *item, int64_t touched_us) {
    list->is_shuffled |= list->freshest && list->freshest->touched_us > touched_us;
    *item = (Recency){list->freshest, NULL, touched_us};
    *(list->freshest ? &list->freshest->fresher : &list->stalest) = item;
    list->freshest = item;
}

void recency_remove(RecencyList *list, const Recency *item) {
    *(item->staler ? &item->staler->fresher : &list->stalest) = item->fresher;
    *(item->fresher ? &item->fresher->staler : &list->freshest) = item->staler;
}

static void move_stalest(RecencyList *from, RecencyList *to) {
    Recency *item = from->stalest;
    recency_remove(from, item);
    recency_append(to, item, item->touched_us);
}

/* A merge sort, which needs no memory but the stack. */
static void sort_list(RecencyList *list) {
    RecencyList halves[2] = {{0}, {0}};
    for (size_t turn = 0; list->stalest; turn++)
        move_stalest(list, &halves[turn % 2]);
    list->is_shuffled = false;
    for (size_t half = 0; half < LENGTH(halves); half++)
        if (halves[half].is_shuffled) sort_list(&halves[half]);
    while (halves[0].stalest || halves[1].stalest) {
        const Recency *first = halves[0].stalest;
        const Recency *second = halves[1].stalest;
        bool takes_second = !first || (second && second->touched_us < first->touched_us);
        move_stalest(&halves[takes_second], list);
    }
}

Recency *recency_stalest(RecencyList *list) {
    if (list->is_shuffled) sort_list(list);
    return list->stalest;
}
