/* A merge sort that skips each merge whose halves are in order. */
#include "base/sort.h"

typedef struct {
    TieBreak *tie_break;
    const void *context;
    SortEntry *spare; /* room for half of the entries */
} Sorter;

static inline bool in_order(const Sorter *sorter, const SortEntry *a, const SortEntry *b) {
    if (a->key != b->key) return a->key < b->key;
    return !sorter->tie_break || sorter->tie_break(sorter->context, a, b) <= 0;
}

static void merge_sort(const Sorter *sorter, SortEntry *entries, size_t count) {
    if (count < 2) return;
    size_t half = count / 2;
    merge_sort(sorter, entries, half);
    merge_sort(sorter, entries + half, count - half);
    if (in_order(sorter, &entries[half - 1], &entries[half])) return;

    memcpy(sorter->spare, entries, half * sizeof *entries);
    size_t left = 0;
    size_t right = half;
    size_t out = 0;
    while (left < half && right < count) {
        bool takes_left = in_order(sorter, &sorter->spare[left], &entries[right]);
        entries[out++] = *(takes_left ? &sorter->spare[left] : &entries[right]);
        left += takes_left;
        right += !takes_left;
    }
    memcpy(entries + out, sorter->spare + left, (half - left) * sizeof *entries);
}

Status sort_entries(SortEntry *entries, size_t count, TieBreak *tie_break, const void *context,
                    Arena *scratch, Error *error) {
    Sorter sorter = {tie_break, context, NULL};
    size_t sorted = 1;
    while (sorted < count && in_order(&sorter, &entries[sorted - 1], &entries[sorted]))
        sorted++;
    if (sorted >= count) return STATUS_OK;

    ArenaMark mark = arena_mark(scratch);
    sorter.spare = arena_allocate(scratch, count / 2, sizeof *entries);
    if (!sorter.spare) return fail_memory(error);
    merge_sort(&sorter, entries, count);
    arena_rewind(scratch, mark);
    return STATUS_OK;
}
