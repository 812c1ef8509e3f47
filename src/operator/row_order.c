#include "operator/row_order.h"

int sort_key_compare(const SortKey *key, Physical physical, const Value *a, const Value *b) {
    int order = value_compare(physical, a, b);
    bool is_reversed = a->is_null || b->is_null ? !key->nulls_first : key->descending;
    return is_reversed ? -order : order;
}

static uint64_t text_prefix(const Text *text) {
    Bytes bytes = text_bytes(text);
    uint64_t prefix = 0;
    for (size_t at = 0; at < sizeof prefix; at++)
        prefix = prefix << 8 | (at < bytes.length ? (uint8_t)bytes.data[at] : 0);
    return prefix;
}

static uint64_t double_prefix(double real) {
    uint64_t bits;
    real = double_canonical(real);
    memcpy(&bits, &real, sizeof bits);
    return signbit(real) ? ~bits : bits | UINT64_C(1) << 63;
}

/* A word that orders as the value does, but may not tell two values apart. */
static uint64_t prefix_of(Physical physical, const Value *value) {
    switch (physical) {
    case PHYSICAL_BOOL: return value->boolean;
    case PHYSICAL_I64: return sort_key_of(value->integer);
    case PHYSICAL_I128:
        if (value->wide > INT64_MAX) return UINT64_MAX;
        return value->wide < INT64_MIN ? 0 : sort_key_of((int64_t)value->wide);
    case PHYSICAL_F64: return double_prefix(value->real);
    case PHYSICAL_TEXT: return text_prefix(&value->text);
    }
    return 0;
}

static uint64_t leading_key(const SortKey *key, const Column *column, uint32_t row) {
    Value value = column_get(column, row);
    if (value.is_null) return key->nulls_first ? 0 : UINT64_MAX;
    uint64_t prefix = prefix_of(column->physical, &value);
    return key->descending ? ~prefix : prefix;
}

typedef struct {
    SortOrder order;
    const Column *columns;
} Ordering;

static int compare_rows(const void *context, const SortEntry *a, const SortEntry *b) {
    const Ordering *ordering = context;
    for (uint32_t index = 0; index < ordering->order.count; index++) {
        const SortKey *key = &ordering->order.keys[index];
        const Column *column = &ordering->columns[key->column];
        Value first = column_get(column, a->index);
        Value second = column_get(column, b->index);
        int order = sort_key_compare(key, column->physical, &first, &second);
        if (order != 0) return order;
    }
    return 0;
}

Status order_rows(SortOrder order, const Column *columns, uint32_t count, Arena *scratch,
                  uint32_t **out, Error *error) {
    uint32_t *rows = arena_allocate(scratch, count, sizeof *rows);
    ArenaMark mark = arena_mark(scratch);
    SortEntry *entries = arena_allocate(scratch, count, sizeof *entries);
    if (!rows || !entries) return fail_memory(error);
    *out = rows;
    if (count == 0) return STATUS_OK;

    const Column *leading = &columns[order.keys[0].column];
    for (uint32_t row = 0; row < count; row++)
        entries[row] = (SortEntry){leading_key(&order.keys[0], leading, row), .index = row};
    bool prefix_decides =
        order.count == 1 && !leading->nulls && physical_size(leading->physical) <= 8;
    Ordering ordering = {order, columns};
    TRY(sort_entries(entries, count, prefix_decides ? NULL : compare_rows, &ordering, scratch,
                     error));
    for (uint32_t row = 0; row < count; row++)
        rows[row] = (uint32_t)entries[row].index;
    arena_rewind(scratch, mark);
    return STATUS_OK;
}
