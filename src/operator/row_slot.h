/* Room for one packed row (value/row.h) that later ones overwrite. All zeros has none. */
#pragma once

#include "value/row.h"

typedef struct {
    Value *values;
    size_t size_bytes;
} RowSlot;

static inline void row_slot_release(RowSlot *slot, Memory *memory) {
    memory_free(memory, slot->values, slot->size_bytes);
    *slot = (RowSlot){0};
}

/* The columns must not borrow text from the slot. */
static inline MUST_USE Status row_slot_set(RowSlot *slot, Memory *memory, const Column *columns,
                                           uint32_t width, uint32_t row, Error *error) {
    size_t size_bytes = row_packed_bytes(columns, width, row);
    if (!slot->values || size_bytes != slot->size_bytes) {
        row_slot_release(slot, memory);
        slot->values = memory_allocate(memory, size_bytes);
        if (!slot->values) return fail_memory(error);
        slot->size_bytes = size_bytes;
    }
    row_pack(columns, width, row, slot->values);
    return STATUS_OK;
}
