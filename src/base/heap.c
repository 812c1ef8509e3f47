#include "base/heap.h"

#include <assert.h>

void heap_release(Heap *heap) {
    memory_free(heap->memory, heap->entries, heap->capacity * sizeof *heap->entries);
    *heap = heap_in(heap->memory);
}

Status heap_reserve(Heap *heap, size_t total, Error *error) {
    HeapEntry *entries =
        memory_grow(heap->memory, heap->entries, &heap->capacity, total, sizeof *entries);
    if (!entries) return fail_memory(error);
    heap->entries = entries;
    return STATUS_OK;
}

void heap_push(Heap *heap, HeapEntry entry) {
    assert(heap->count < heap->capacity);
    size_t at = heap->count++;
    while (at > 0 && heap_precedes(&entry, &heap->entries[(at - 1) / 2])) {
        heap->entries[at] = heap->entries[(at - 1) / 2];
        at = (at - 1) / 2;
    }
    heap->entries[at] = entry;
}

HeapEntry heap_pop(Heap *heap) {
    assert(heap->count > 0);
    HeapEntry *entries = heap->entries;
    HeapEntry least = entries[0];
    HeapEntry last = entries[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; child = 2 * at + 1) {
        if (child + 1 < heap->count && heap_precedes(&entries[child + 1], &entries[child])) child++;
        if (!heap_precedes(&entries[child], &last)) break;
        entries[at] = entries[child];
        at = child;
    }
    entries[at] = last;
    return least;
}
