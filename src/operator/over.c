/* Window functions: each row leaves once, with a result for each call. The input is in order, all
 * partitions together. The work is that of over_rows.h or of over_range.h. */
#include "operator/operators.h"
#include "operator/over_range.h"
#include "operator/over_rows.h"
#include "operator/pieces.h"
#include "value/row.h"

typedef struct {
    Operator base;
    Partitions partitions;
    OverRange range;
    RowBuffer previous; /* see over_rows_take() */
} OverOperator;

static const OverPlan *plan_of(const OverOperator *self) { return &self->base.plan->over; }

static Status over_init(Operator *base, Error *error) {
    OverOperator *self = (OverOperator *)base;
    TRY(partitions_init(&self->partitions, base, error));
    self->range = over_range_of(&self->partitions);
    self->previous = row_buffer_in(&base->memory);
    return STATUS_OK;
}

static void over_release(Operator *base) {
    OverOperator *self = (OverOperator *)base;
    over_range_release(&self->range);
    row_buffer_release(&self->previous);
    partitions_release(&self->partitions);
}

static Status take_rows(OverOperator *self, const Batch *rows, Step *step) {
    if (plan_of(self)->is_range) return over_range_take(&self->range, rows, step);
    return over_rows_take(&self->partitions, &self->previous, rows, step);
}

static void forget_expired(OverOperator *self, int64_t now_us) {
    for (KeyEntry *entry; (entry = key_table_next_expired(&self->partitions.table, now_us));) {
        partitions_remove(&self->partitions, (Partition *)entry);
        self->base.keys_expired++;
    }
}

/* With a TTL, the batch is cut after each move of the clock, where partitions expire. */
static Status over_push(Operator *base, uint32_t input, const Batch *rows, Step *step) {
    (void)input;
    OverOperator *self = (OverOperator *)base;
    if (base->plan->state_ttl_us == 0) return take_rows(self, rows, step);
    Batch progress = batch_progress(rows);
    Batch piece;
    uint32_t first = 0;
    for (uint32_t index = 0; index < rows->move_count; index++) {
        Move move = rows->moves[index];
        if (move.lane != LANE_CLOCK) continue;
        uint32_t last = batch_rows_before(rows, move.tick + 1);
        TRY(batch_slice(rows, first, last, step->scratch, &piece, step->error));
        share_progress_before(&progress, move.tick + 1, &piece);
        TRY(take_rows(self, &piece, step));
        forget_expired(self, move.watermark);
        first = last;
    }
    TRY(batch_slice(rows, first, rows->count, step->scratch, &piece, step->error));
    share_all_progress(&progress, &piece);
    return take_rows(self, &piece, step);
}

static int64_t over_next_due(Operator *base, bool on_clock) {
    OverOperator *self = (OverOperator *)base;
    int64_t expiry = on_clock ? key_table_next_expiry(&self->partitions.table) : INT64_MAX;
    if ((self->range.lane == LANE_CLOCK) != on_clock) return expiry;
    return min_i64(expiry, over_range_due(&self->range));
}

static RowBuffer *whole_rows_of(OverOperator *self) {
    return plan_of(self)->is_range ? &self->range.waiting : &self->previous;
}

static bool queue_says_all(const OverOperator *self) {
    return plan_of(self)->is_range && plan_of(self)->preceding != UNBOUNDED;
}

static Status over_save(Operator *base, SavedState *out, Step *step) {
    OverOperator *self = (OverOperator *)base;
    Buffer *part = state_part(out, GROUP_UNKEYED);
    write_u64(part, self->partitions.rows_seen);
    write_u64(part, self->partitions.peers_seen);
    const RowBuffer *rows = whole_rows_of(self);
    write_u64(part, rows->count);
    for (uint32_t row = 0; row < rows->count; row++)
        row_save_columns(rows->columns, rows->width, row, part);
    if (queue_says_all(self)) return frame_queue_save(&self->range.queue, out, step);
    return partitions_save(&self->partitions, out, step);
}

static Status over_restore(Operator *base, KeyGroup group, Reader *in, Step *step) {
    OverOperator *self = (OverOperator *)base;
    if (group != GROUP_UNKEYED && queue_says_all(self))
        return frame_queue_restore_one(&self->range.queue, in, step->error);
    if (group != GROUP_UNKEYED) return partitions_restore_one(&self->partitions, in, step);
    Schema schema = self->partitions.schema;
    self->partitions.rows_seen = read_u64(in);
    self->partitions.peers_seen = read_u64(in);
    for (uint64_t left = read_u64(in); left > 0; left--) {
        ArenaMark mark = arena_mark(step->scratch);
        Column *row;
        TRY(row_restore(schema, in, step->scratch, &row, step->error));
        TRY(row_buffer_append(whole_rows_of(self), row, schema.count, NULL, 1, step->error));
        arena_rewind(step->scratch, mark);
    }
    return STATUS_OK;
}

static Status over_end_restore(Operator *base, Step *step) {
    return frame_queue_end_restore(&((OverOperator *)base)->range.queue, step);
}

/* The rows in bounded RANGE frames, or else the partitions, and any rows that wait. */
static uint64_t over_count_held(const Operator *base) {
    const OverOperator *self = (const OverOperator *)base;
    return max_size(self->range.queue.rows.count, self->partitions.table.count) +
           self->range.waiting.count;
}

const OperatorClass over_class = {
    .size_bytes = sizeof(OverOperator),
    .init = over_init,
    .push = over_push,
    .next_due = over_next_due,
    .save = over_save,
    .restore = over_restore,
    .end_restore = over_end_restore,
    .release = over_release,
    .count_held = over_count_held,
};
