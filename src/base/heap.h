/* A binary heap that yields the least key first, and among equal keys the least `order`. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

typedef struct {
    int64_t key;
    uint64_t order;
    void *item;
} HeapEntry;

typedef struct {
    Memory *memory;
    HeapEntry *entries; /* entries[0] is the least */
    size_t count;
    size_t capacity;
} Heap;

static inline bool heap_precedes(const HeapEntry *a, const HeapEntry *b) {
    return a->key < b->key || (a->key == b->key && a->order < b->order);
}

static inline Heap heap_in(Memory *memory) { return (Heap){.memory = memory}; }
void heap_release(Heap *heap);

/* Makes room for `total` entries. */
MUST_USE Status heap_reserve(Heap *heap, size_t total, Error *error);

/* Room must have been reserved. */
void heap_push(Heap *heap, HeapEntry entry);
HeapEntry heap_pop(Heap *heap);

static inline int64_t heap_least_key(const Heap *heap) {
    return heap->count > 0 ? heap->entries[0].key : INT64_MAX;
}
