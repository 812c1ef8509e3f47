#include "operator/row_store.h"

#include "plan/retain.h"
#include "value/row.h"

enum { MAX_SPARE_ROWS = 2 * DEFAULT_BATCH_ROWS };

static bool retracts_newest(const Plan *plan) {
    return plan->kind == PLAN_RETAIN && plan->retain->rule_count == 1 &&
           plan->retain->rules[0].evicts_newest;
}

Status row_store_init(RowStore *store, Operator *owner, Error *error) {
    const Plan *plan = owner->plan;
    *store = (RowStore){.plan = plan};
    for (int side = LEFT; side < SIDE_COUNT; side++)
        store->retracts_newest[side] = retracts_newest(rows_origin(plan->inputs[side]));
    KeyTableSetup setup = {plan->inputs[LEFT]->schema, plan->join.keys[LEFT],
                           .entry_bytes = sizeof(Bucket), .ttl_us = plan->state_ttl_us};
    return key_table_init(&store->buckets, owner, setup, error);
}

static void free_rows(RowStore *store, StoredRow *first) {
    for (StoredRow *row = first, *next; row; row = next) {
        next = row->next;
        memory_free(store->buckets.memory, row, row->size_words * sizeof(uint64_t));
    }
}

void row_store_release(RowStore *store) {
    uint32_t cursor = 0;
    for (KeyEntry *entry; (entry = key_table_next(&store->buckets, &cursor));)
        for (int side = LEFT; side < SIDE_COUNT; side++)
            free_rows(store, ((Bucket *)entry)->first[side]);
    for (int side = LEFT; side < SIDE_COUNT; side++) {
        free_rows(store, store->removed[side]);
        free_rows(store, store->spares[side]);
    }
    key_table_release(&store->buckets);
}

Status row_store_find(RowStore *store, int side, const Batch *rows, uint64_t first_number,
                      Bucket ***out, Step *step) {
    KeyBatch keys;
    KeyEntry **entries = arena_allocate(step->scratch, rows->count, sizeof(KeyEntry *));
    *out = arena_allocate(step->scratch, rows->count, sizeof(Bucket *));
    if (!entries || !*out) return fail_memory(step->error);
    TRY(key_table_encode_as(&store->buckets, rows, store->plan->join.keys[side], NULL, &keys,
                            step));
    TRY(key_table_find_or_add(&store->buckets, &keys, 0, rows->count, first_number, entries,
                              step->error));
    for (uint32_t row = 0; row < rows->count; row++)
        (*out)[row] = (Bucket *)entries[row];
    return STATUS_OK;
}

static size_t words_for(size_t packed_bytes) {
    return (sizeof(StoredRow) + packed_bytes) / sizeof(uint64_t);
}

static bool has_usual_size(const RowStore *store, int side, size_t size_words) {
    return size_words == words_for(store->plan->inputs[side]->schema.count * sizeof(Value));
}

static StoredRow *allocate_row(RowStore *store, int side, size_t size_words) {
    StoredRow *spare = store->spares[side];
    if (spare && has_usual_size(store, side, size_words)) {
        store->spares[side] = spare->next;
        store->spare_counts[side]--;
        return spare;
    }
    return size_words <= UINT32_MAX
               ? memory_allocate(store->buckets.memory, size_words * sizeof(uint64_t))
               : NULL;
}

static void recycle_removed(RowStore *store, int side) {
    for (StoredRow *row; (row = store->removed[side]);) {
        store->removed[side] = row->next;
        if (store->spare_counts[side] < MAX_SPARE_ROWS &&
            has_usual_size(store, side, row->size_words)) {
            row->next = store->spares[side];
            store->spares[side] = row;
            store->spare_counts[side]++;
        } else {
            memory_free(store->buckets.memory, row, row->size_words * sizeof(uint64_t));
        }
    }
}

Status row_store_insert(RowStore *store, int side, Bucket *bucket, StoredRow *previous,
                        const Column *columns, uint32_t row, StoredRow **out, Error *error) {
    uint32_t width = store->plan->inputs[side]->schema.count;
    size_t size_words = words_for(row_packed_bytes(columns, width, row));
    StoredRow *stored = allocate_row(store, side, size_words);
    if (!stored) return fail_memory(error);
    StoredRow **link = previous ? &previous->next : &bucket->first[side];
    *stored = (StoredRow){*link, previous, bucket, .size_words = (uint32_t)size_words};
    row_pack(columns, width, row, stored->values);
    *(stored->next ? &stored->next->previous : &bucket->last[side]) = stored;
    *out = *link = stored;
    store->row_count++;
    return STATUS_OK;
}

bool row_store_can_match(const RowStore *store, const Bucket *bucket) {
    const KeyTable *table = &store->buckets;
    for (uint32_t column = 0; column < table->keys.count; column++)
        if (key_value(&table->layout, key_of(table, &bucket->entry), column).is_null) return false;
    return true;
}

static bool equals(const StoredRow *stored, const Batch *rows, uint32_t row, uint32_t ignored) {
    for (uint32_t index = 0; index < rows->width; index++) {
        if (index == ignored) continue;
        const Column *column = &rows->columns[index];
        Value value = column_get(column, row);
        if (value_compare(column->physical, &stored->values[index], &value) != 0) return false;
    }
    return true;
}

StoredRow *row_store_find_equal(const RowStore *store, const Bucket *bucket, int side,
                                const Batch *rows, uint32_t row) {
    const JoinPlan *join = &store->plan->join;
    uint32_t ignored = side == LEFT && join->has_quiet_column ? join->quiet_column : UINT32_MAX;
    bool goes_back = store->retracts_newest[side];
    StoredRow *stored = goes_back ? bucket->last[side] : bucket->first[side];
    while (stored && !equals(stored, rows, row, ignored))
        stored = goes_back ? stored->previous : stored->next;
    return stored;
}

static bool is_empty(const Bucket *bucket) { return !bucket->first[LEFT] && !bucket->first[RIGHT]; }

void row_store_check_later(RowStore *store, Bucket *bucket) {
    if (!is_empty(bucket) || bucket->awaits_sweep) return;
    bucket->awaits_sweep = true;
    bucket->next_to_sweep = store->to_sweep;
    store->to_sweep = bucket;
}

void row_store_remove(RowStore *store, int side, StoredRow *row) {
    Bucket *bucket = row->bucket;
    *(row->previous ? &row->previous->next : &bucket->first[side]) = row->next;
    *(row->next ? &row->next->previous : &bucket->last[side]) = row->previous;
    row->next = store->removed[side];
    store->removed[side] = row;
    store->row_count--;
    row_store_check_later(store, bucket);
}

void row_store_sweep(RowStore *store) {
    for (int side = LEFT; side < SIDE_COUNT; side++)
        recycle_removed(store, side);
    for (Bucket *bucket; (bucket = store->to_sweep);) {
        store->to_sweep = bucket->next_to_sweep;
        bucket->awaits_sweep = false;
        if (is_empty(bucket)) key_table_remove(&store->buckets, &bucket->entry);
    }
}

uint64_t row_store_expire(RowStore *store, int64_t now_us) {
    uint64_t count = 0;
    row_store_sweep(store);
    for (KeyEntry *entry; (entry = key_table_next_expired(&store->buckets, now_us)); count++) {
        Bucket *bucket = (Bucket *)entry;
        for (int side = LEFT; side < SIDE_COUNT; side++)
            while (bucket->first[side])
                row_store_remove(store, side, bucket->first[side]);
        row_store_sweep(store);
    }
    return count;
}

Status row_store_save(RowStore *store, SavedState *out, Step *step) {
    SortEntry *entries;
    TRY(key_table_in_order(&store->buckets, &entries, step));
    for (uint32_t index = 0; index < store->buckets.count; index++) {
        const Bucket *bucket = entries[index].pointer;
        for (int side = LEFT; side < SIDE_COUNT; side++) {
            for (const StoredRow *row = bucket->first[side]; row; row = row->next) {
                Buffer *part = key_table_save_key(&store->buckets, &bucket->entry, out);
                write_u8(part, (uint8_t)side);
                row_save(store->plan->inputs[side]->schema, row->values, part);
                write_u64(part, row->number);
                write_i64(part, row->time);
                write_u64(part, row->match_count);
            }
        }
    }
    return STATUS_OK;
}

Status row_store_restore(RowStore *store, Reader *in, int *side, StoredRow **out, Step *step) {
    KeyEntry *entry;
    Column *columns;
    TRY(key_table_restore_key(&store->buckets, in, &entry, step));
    Bucket *bucket = (Bucket *)entry;
    *side = read_u8(in) ? RIGHT : LEFT;
    TRY(row_restore(store->plan->inputs[*side]->schema, in, step->scratch, &columns, step->error));
    TRY(row_store_insert(store, *side, bucket, bucket->last[*side], columns, 0, out, step->error));
    (*out)->number = read_u64(in);
    (*out)->time = read_i64(in);
    (*out)->match_count = (uint32_t)read_u64(in);
    return STATUS_OK;
}
