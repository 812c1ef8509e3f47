/* Releases rows in order of time, then arrival, when the watermark reaches their time. A row that
 * is older than the watermark is late.
 *
 * Rows are appended to one buffer. Those that arrive in order queue there, and only the others go
 * through a heap. The buffer is rebuilt when most of it has been released.
 *
 * If it drives the event clock, that moves to each row's time before the row, and then on to the
 * watermark. The end of the input moves it no further than the last row. */
#include "base/heap.h"
#include "operator/horizon.h"
#include "operator/operators.h"
#include "runtime/outlet.h"
#include "value/row.h"

enum { LEAST_ROWS_TO_COMPACT = 4096 };

typedef struct {
    Operator base;
    Horizon horizon;
    RowBuffer rows;
    Buffer queue; /* indexes of rows, whose times never decrease */
    size_t queue_head;
    Heap stragglers; /* by time, with the index as their order */
    int64_t clock;
    Outlet outlet;
} Reorder;

static const int64_t *times_of(const Reorder *self) {
    return self->rows.columns[self->base.plan->reorder.column].values;
}

static const uint32_t *queue_of(const Reorder *self) { return (uint32_t *)self->queue.data; }
static size_t queue_end(const Reorder *self) { return self->queue.length / sizeof(uint32_t); }

static size_t held_count(const Reorder *self) {
    return queue_end(self) - self->queue_head + self->stragglers.count;
}

static Status reorder_init(Operator *base, Error *error) {
    (void)error;
    Reorder *self = (Reorder *)base;
    self->horizon = horizon_of(plan_input(base->plan), base->plan->reorder.column);
    self->rows = row_buffer_in(&base->memory);
    self->queue = buffer_in(&base->memory);
    self->stragglers = heap_in(&base->memory);
    self->clock = INT64_MIN;
    self->outlet = outlet_of(base);
    return STATUS_OK;
}

static void reorder_release(Operator *base) {
    Reorder *self = (Reorder *)base;
    row_buffer_release(&self->rows);
    buffer_release(&self->queue);
    heap_release(&self->stragglers);
    outlet_release(&self->outlet);
}

static Status hold(Reorder *self, uint32_t index, Error *error) {
    const int64_t *times = times_of(self);
    bool is_empty = self->queue_head == queue_end(self);
    if (is_empty || times[index] >= times[queue_of(self)[queue_end(self) - 1]]) {
        buffer_append(&self->queue, &index, sizeof index);
        return buffer_status(&self->queue, error);
    }
    TRY(heap_reserve(&self->stragglers, self->stragglers.count + 1, error));
    heap_push(&self->stragglers, (HeapEntry){.key = times[index], .order = index});
    return STATUS_OK;
}

static int64_t earliest_time(const Reorder *self) {
    bool is_empty = self->queue_head == queue_end(self);
    int64_t queued = is_empty ? INT64_MAX : times_of(self)[queue_of(self)[self->queue_head]];
    return min_i64(queued, heap_least_key(&self->stragglers));
}

/* Some row is held. */
static uint32_t take_earliest(Reorder *self) {
    if (self->queue_head == queue_end(self)) return (uint32_t)heap_pop(&self->stragglers).order;
    uint32_t queued = queue_of(self)[self->queue_head];
    if (self->stragglers.count > 0) {
        const HeapEntry *least = &self->stragglers.entries[0];
        int64_t time = times_of(self)[queued];
        if (least->key < time || (least->key == time && least->order < queued))
            return (uint32_t)heap_pop(&self->stragglers).order;
    }
    self->queue_head++;
    return queued;
}

/* Takes every held row, in order, into scratch. */
static Status take_all(Reorder *self, uint32_t **rows, uint32_t *count, Step *step) {
    *count = (uint32_t)held_count(self);
    *rows = arena_allocate(step->scratch, *count, sizeof **rows);
    if (!*rows) return fail_memory(step->error);
    for (uint32_t index = 0; index < *count; index++)
        (*rows)[index] = take_earliest(self);
    return STATUS_OK;
}

/* Leaves only the held rows in the buffer, in order. */
static Status compact(Reorder *self, Step *step) {
    uint32_t *rows;
    uint32_t count;
    TRY(take_all(self, &rows, &count, step));
    TRY(row_buffer_keep(&self->rows, rows, count, step->error));
    buffer_clear(&self->queue);
    self->queue_head = 0;
    for (uint32_t index = 0; index < count; index++)
        TRY(hold(self, index, step->error));
    return STATUS_OK;
}

/* The batch in hand, and the rows that have been released but not yet copied out. */
typedef struct {
    const Batch *rows;
    uint32_t first_index; /* of its rows in the buffer */
    uint32_t taken;
    int64_t watermark;
    uint32_t *released;
    Tick *ticks;
    uint32_t released_count;
} Input;

static Status send_released(Reorder *self, Input *input, Step *step) {
    uint32_t count = input->released_count;
    input->released_count = 0;
    if (count == 0) return STATUS_OK;
    ArenaMark mark = arena_mark(step->scratch);
    Column *columns = arena_allocate(step->scratch, self->rows.width, sizeof *columns);
    if (!columns) return fail_memory(step->error);
    for (uint32_t index = 0; index < self->rows.width; index++)
        TRY(column_gather(&self->rows.columns[index], input->released, count, step->scratch,
                          &columns[index], step->error));
    Batch rows = {count, self->rows.width, columns, .ticks = input->ticks};
    TRY(outlet_add(&self->outlet, &rows, step));
    arena_rewind(step->scratch, mark);
    return STATUS_OK;
}

static Status add_clock_move(Reorder *self, Lane lane, Tick cause, bool leads_row, Step *step) {
    return outlet_add_move(&self->outlet, (Move){self->clock, cause, lane, .leads_row = leads_row},
                           step);
}

/* Gives each instant up to `reading` at which something downstream is due a tick of its own. So the
 * timers on all paths from here fire in the same ticks, and need make no new ones. */
static Status stop_at_timers(Reorder *self, Input *input, int64_t reading, Tick cause, Step *step) {
    TRY(add_clock_move(self, LANE_EVENT_CLOCK, cause, false,
                       step)); /* it completes the last tick */
    for (;;) {
        TRY(send_released(self, input, step));
        outlet_send(&self->outlet, false, step);
        int64_t due = operator_due_before_junctions(&self->base, self->clock);
        if (due > reading || due == INT64_MAX) return STATUS_OK;
        self->clock = due;
        TRY(add_clock_move(self, LANE_INSTANT, cause, false, step));
        TRY(add_clock_move(self, LANE_EVENT_CLOCK, tick_after(&self->outlet.ticks, cause, step),
                           false, step));
    }
}

static Status move_clock(Reorder *self, Input *input, int64_t time, Tick cause, bool leads_row,
                         Step *step) {
    const ReorderPlan *plan = &self->base.plan->reorder;
    int64_t reading;
    if (multiply_overflows_i64(time, plan->clock_scale, &reading))
        reading = time < 0 ? INT64_MIN : INT64_MAX;
    if (plan->clock_scale == 0 || reading <= self->clock) return STATUS_OK;
    if (plan->stops_at_timers) TRY(stop_at_timers(self, input, reading, cause, step));
    self->clock = reading;
    return add_clock_move(self, LANE_EVENT_CLOCK, cause, leads_row, step);
}

static Status release_due(Reorder *self, Input *input, Tick cause, Step *step) {
    while (held_count(self) > 0 && earliest_time(self) <= input->watermark) {
        TRY(move_clock(self, input, earliest_time(self), cause, true, step));
        input->released[input->released_count] = take_earliest(self);
        input->ticks[input->released_count++] = tick_after(&self->outlet.ticks, cause, step);
        if (input->released_count == step->batch_rows) TRY(send_released(self, input, step));
    }
    return STATUS_OK;
}

static Status take_until(Reorder *self, Input *input, Tick tick, Step *step) {
    const Batch *rows = input->rows;
    for (; input->taken < rows->count && rows->ticks[input->taken] <= tick; input->taken++) {
        uint32_t index = input->first_index + input->taken;
        int64_t time = times_of(self)[index];
        if (time < input->watermark) {
            TRY(send_released(self, input, step));
            outlet_send(&self->outlet, false, step);
            RowView late = input_row(&self->base, rows, input->taken);
            TRY(horizon_reject(&self->horizon, &self->base, late, time, step));
            continue;
        }
        TRY(hold(self, index, step->error));
        if (time == input->watermark)
            TRY(release_due(self, input, rows->ticks[input->taken], step));
    }
    return STATUS_OK;
}

static Status take_move(Reorder *self, Input *input, Move move, Step *step) {
    if (move.lane != self->horizon.lane && move.lane != LANE_CLOCK) return STATUS_OK;
    TRY(take_until(self, input, move.tick, step));
    if (move.lane == self->horizon.lane) {
        input->watermark = move.watermark;
        TRY(release_due(self, input, move.tick, step));
        TRY(move_clock(self, input, move.watermark, move.tick, false, step));
    }
    return outlet_add_move(&self->outlet, move, step); /* sent only along with all earlier rows */
}

static Status reorder_rows(Operator *base, const Batch *rows, Step *step) {
    Reorder *self = (Reorder *)base;
    TRY(require_times(base, rows, base->plan->reorder.column, step->error));
    Input input = {
        .rows = rows,
        .first_index = self->rows.count,
        .watermark = self->horizon.watermark,
        .released = arena_allocate(step->scratch, step->batch_rows, sizeof(uint32_t)),
        .ticks = arena_allocate(step->scratch, step->batch_rows, sizeof(Tick)),
    };
    if (!input.released || !input.ticks) return fail_memory(step->error);
    TRY(row_buffer_append(&self->rows, rows->columns, rows->width, NULL, rows->count, step->error));

    for (uint32_t index = 0; index < rows->move_count; index++)
        TRY(take_move(self, &input, rows->moves[index], step));
    TRY(take_until(self, &input, UINT64_MAX, step));
    horizon_advance(&self->horizon, rows, step);
    input.watermark = INT64_MAX;
    if (rows->ends) TRY(release_due(self, &input, operator_latest_tick(base, step), step));
    TRY(send_released(self, &input, step));
    outlet_send(&self->outlet, rows->ends, step);

    bool is_mostly_released = held_count(self) < self->rows.count / 4;
    if (is_mostly_released && self->rows.count >= LEAST_ROWS_TO_COMPACT) TRY(compact(self, step));
    return STATUS_OK;
}

static Status reorder_push(Operator *self, uint32_t input, const Batch *rows, Step *step) {
    (void)input;
    return operator_attempt(self, rows, step, reorder_rows);
}

static int64_t reorder_next_due(Operator *base, bool on_clock) {
    const Reorder *self = (Reorder *)base;
    return horizon_is_on(&self->horizon, on_clock) ? earliest_time(self) : INT64_MAX;
}

static Status reorder_save(Operator *base, SavedState *out, Step *step) {
    Reorder *self = (Reorder *)base;
    TRY(compact(self, step));
    Buffer *part = state_part(out, GROUP_UNKEYED);
    horizon_save(&self->horizon, part);
    write_i64(part, self->clock);
    write_u64(part, self->rows.count);
    for (uint32_t row = 0; row < self->rows.count; row++)
        row_save_columns(self->rows.columns, self->rows.width, row, part);
    return STATUS_OK;
}

static Status reorder_restore(Operator *base, KeyGroup group, Reader *in, Step *step) {
    (void)group;
    Reorder *self = (Reorder *)base;
    Schema schema = base->plan->schema;
    horizon_restore(&self->horizon, in);
    self->clock = read_i64(in);
    for (uint64_t left = read_u64(in); left > 0; left--) {
        ArenaMark mark = arena_mark(step->scratch);
        Column *row;
        TRY(row_restore(schema, in, step->scratch, &row, step->error));
        TRY(row_buffer_append(&self->rows, row, schema.count, NULL, 1, step->error));
        TRY(hold(self, self->rows.count - 1, step->error));
        arena_rewind(step->scratch, mark);
    }
    return STATUS_OK;
}

static uint64_t reorder_count_held(const Operator *self) {
    return held_count((const Reorder *)self);
}

const OperatorClass reorder_class = {
    .size_bytes = sizeof(Reorder),
    .init = reorder_init,
    .push = reorder_push,
    .next_due = reorder_next_due,
    .save = reorder_save,
    .restore = reorder_restore,
    .release = reorder_release,
    .count_held = reorder_count_held,
};
