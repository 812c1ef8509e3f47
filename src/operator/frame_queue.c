#include "operator/frame_queue.h"

#include <assert.h>

#include "value/row.h"

enum { TIME_COLUMN, STATE_COLUMN, FIRST_INPUT_COLUMN };

_Static_assert(sizeof(void *) == sizeof(int64_t), "a column of words holds the states' addresses");

static Memory *memory_of(const FrameQueue *queue) { return &queue->partitions->owner->memory; }

static void *const *states_in(const RowChunk *chunk) {
    return chunk->rows.columns[STATE_COLUMN].values;
}

void frame_queue_release(FrameQueue *queue) {
    row_queue_release(&queue->rows);
    buffer_release(&queue->saved_rows);
}

Status frame_queue_push(FrameQueue *queue, FrameRows rows, Column times, Step *step) {
    ColumnList inputs = queue->partitions->inputs;
    uint32_t width = FIRST_INPUT_COLUMN + inputs.count;
    Column *columns = arena_allocate(step->scratch, width, sizeof *columns);
    if (!columns) return fail_memory(step->error);
    columns[TIME_COLUMN] = times;
    columns[STATE_COLUMN] = (Column){(void *)rows.states, .physical = PHYSICAL_I64};
    for (uint32_t index = 0; index < inputs.count; index++)
        columns[FIRST_INPUT_COLUMN + index] = rows.columns[inputs.columns[index]];
    for (uint32_t row = 0; row < rows.count; row++)
        partition_of_state(rows.states[row])->row_count++;
    return row_queue_push(&queue->rows, columns, width, NULL, rows.count, step->scratch,
                          step->error);
}

Status frame_queue_front(const FrameQueue *queue, FrameFront *out, Step *step) {
    *out = (FrameFront){0};
    const RowQueue *rows = &queue->rows;
    if (rows->count == 0) return STATUS_OK;
    ColumnList inputs = queue->partitions->inputs;
    Column *columns = arena_zeroed(step->scratch, queue->partitions->schema.count, sizeof *columns);
    if (!columns) return fail_memory(step->error);
    for (uint32_t index = 0; index < inputs.count; index++)
        columns[inputs.columns[index]] = row_queue_front(rows, FIRST_INPUT_COLUMN + index);
    out->rows = (FrameRows){row_queue_front_count(rows), columns,
                            row_queue_front(rows, STATE_COLUMN).values};
    out->times = row_queue_front(rows, TIME_COLUMN);
    return STATUS_OK;
}

void frame_queue_pop(FrameQueue *queue, uint32_t count) {
    if (count == 0) return;
    void *const *states = row_queue_front(&queue->rows, STATE_COLUMN).values;
    assert(states);
    for (uint32_t row = 0; row < count; row++) {
        Partition *partition = partition_of_state(states[row]);
        if (--partition->row_count == 0) partitions_remove(queue->partitions, partition);
    }
    row_queue_pop(&queue->rows, count);
}

/* ---- Saved state ---- */

static Status save_row(const FrameQueue *queue, const RowChunk *chunk, uint32_t row, Buffer *out,
                       Step *step) {
    const KeyTable *table = &queue->partitions->table;
    const Column *columns = chunk->rows.columns;
    KeyEntry *entry = &partition_of_state(states_in(chunk)[row])->entry;
    Column *key = arena_allocate(step->scratch, table->keys.count, sizeof *key);
    if (!key) return fail_memory(step->error);
    TRY(key_table_columns(table, &entry, 1, key, step));
    row_save_columns(key, table->keys.count, 0, out);
    row_save_columns(&columns[TIME_COLUMN], 1, row, out);
    row_save_columns(&columns[FIRST_INPUT_COLUMN], queue->partitions->inputs.count, row, out);
    return STATUS_OK;
}

typedef struct {
    int64_t place; /* by time, which orders rows that were saved apart too */
    uint64_t number;
    Bytes row;
} SavedRow;

static int64_t place_of(const FrameQueue *queue, const RowChunk *chunk, uint32_t row) {
    SortOrder order = queue->partitions->plan->order;
    Value time = column_get(&chunk->rows.columns[TIME_COLUMN], row);
    if (time.is_null) return order.keys[0].nulls_first ? INT64_MIN : INT64_MAX;
    return order.keys[0].descending ? ~time.integer : time.integer;
}

static Status save_chunk(const FrameQueue *queue, const RowChunk *chunk, uint64_t *number,
                         Buffer *record, SavedState *out, Step *step) {
    const KeyTable *table = &queue->partitions->table;
    ArenaMark mark = arena_mark(step->scratch);
    for (uint32_t row = row_queue_first_in(&queue->rows, chunk); row < chunk->rows.count; row++) {
        buffer_clear(record);
        TRY(save_row(queue, chunk, row, record, step));
        TRY(buffer_status(record, step->error));
        const KeyEntry *entry = &partition_of_state(states_in(chunk)[row])->entry;
        Buffer *part =
            state_part(out, key_group(&table->layout, key_of(table, entry), table->keys.count));
        write_i64(part, place_of(queue, chunk, row));
        write_u64(part, (*number)++);
        write_bytes(part, buffer_bytes(record));
    }
    arena_rewind(step->scratch, mark);
    return STATUS_OK;
}

Status frame_queue_save(const FrameQueue *queue, SavedState *out, Step *step) {
    Buffer record = buffer_in(memory_of(queue));
    uint64_t number = 0;
    Status status = STATUS_OK;
    for (const RowChunk *chunk = queue->rows.oldest; chunk && status == STATUS_OK;
         chunk = chunk->newer)
        status = save_chunk(queue, chunk, &number, &record, out, step);
    buffer_release(&record);
    return status;
}

static Status restore_value(Physical physical, Reader *in, Column *out, Step *step) {
    Value value = value_restore(physical, in);
    TRY(reader_status(in, step->error));
    return column_repeat(physical, &value, 1, step->scratch, out, step->error);
}

static Status restore_row(FrameQueue *queue, Reader *in, Step *step) {
    Partitions *partitions = queue->partitions;
    Schema schema = partitions->schema;
    Column *key;
    KeyEntry *entry;
    Column time;
    TRY(row_restore(key_schema(&partitions->table.layout), in, step->scratch, &key, step->error));
    TRY(key_table_find_or_add_one(&partitions->table, key, 0, &entry, step));
    TRY(restore_value(PHYSICAL_I64, in, &time, step));
    Column *columns = arena_zeroed(step->scratch, schema.count, sizeof *columns);
    if (!columns) return fail_memory(step->error);
    for (uint32_t index = 0; index < partitions->inputs.count; index++) {
        uint32_t column = partitions->inputs.columns[index];
        TRY(restore_value(type_physical(schema.fields[column].type), in, &columns[column], step));
    }

    void *state = partition_state((Partition *)entry);
    Batch row = {1, schema.count, .columns = columns};
    uint64_t number = queue->rows.count; /* less than that of any row to come */
    TRY(accumulators_apply(partitions->accumulators, &row, &state, number, step->scratch,
                           step->error));
    return frame_queue_push(queue, (FrameRows){1, columns, &state}, time, step);
}

Status frame_queue_restore_one(FrameQueue *queue, Reader *in, Error *error) {
    SavedRow saved;
    saved.place = read_i64(in);
    saved.number = read_u64(in);
    saved.row = read_bytes(in);
    buffer_append(&queue->saved_rows, &saved, sizeof saved);
    return buffer_status(&queue->saved_rows, error);
}

static int compare_numbers(const void *context, const SortEntry *a, const SortEntry *b) {
    const SavedRow *saved = context;
    return (saved[a->index].number > saved[b->index].number) -
           (saved[a->index].number < saved[b->index].number);
}

Status frame_queue_end_restore(FrameQueue *queue, Step *step) {
    const SavedRow *saved = (const SavedRow *)queue->saved_rows.data;
    size_t count = queue->saved_rows.length / sizeof *saved;
    SortEntry *sorted = arena_allocate(step->scratch, count, sizeof *sorted);
    if (!sorted) return fail_memory(step->error);
    for (size_t index = 0; index < count; index++)
        sorted[index] = (SortEntry){sort_key_of(saved[index].place), .index = index};
    TRY(sort_entries(sorted, count, compare_numbers, saved, step->scratch, step->error));
    for (size_t index = 0; index < count; index++) {
        ArenaMark mark = arena_mark(step->scratch);
        TRY(restore_row(queue, &(Reader){.rest = saved[sorted[index].index].row}, step));
        arena_rewind(step->scratch, mark);
    }
    buffer_release(&queue->saved_rows);
    return STATUS_OK;
}
