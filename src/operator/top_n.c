/* ORDER BY with LIMIT over endless input, as a changelog. After each tick, the rows that left the
 * result are retracted, and then those that entered it are emitted. Among equals the earlier
 * arrival ranks first.
 *
 * Over events, a row that has fallen out of the result can never return, and is dropped. Over a
 * changelog every row is kept, since the next best may move up. */
#include "base/ordered_set.h"
#include "operator/operators.h"
#include "operator/row_order.h"
#include "runtime/outlet.h"
#include "value/row.h"

typedef struct {
    SetLink by_rank;
    SetLink by_value; /* to find the row that a retraction names */
    size_t size_bytes;
    bool is_within; /* its rank is no greater than the last that is shown */
    bool is_shown;
    Value values[];
} RankedRow;

typedef struct {
    Operator base;
    OrderedSet by_rank;
    OrderedSet by_value;
    uint64_t within_count; /* as of the last report, less those retracted since */
    bool has_changed;      /* in the tick `changed_at`, which is not yet reported */
    Tick changed_at;
    Buffer leaving; /* rows to retract; those that are in no set are then freed */
    Buffer entering;
    Buffer doomed;
    Outlet outlet;
} TopN;

/* A row of the batch in hand, as a place in one of the two orders. */
typedef struct {
    const Plan *plan;
    const Column *columns;
    uint32_t row;
} Sought;

static bool keeps_all(const TopN *self) { return plan_input(self->base.plan)->is_changelog; }

static RankedRow *row_by_value(const SetLink *link) {
    return (RankedRow *)((char *)link - offsetof(RankedRow, by_value));
}

static bool ranks_before(const SetLink *link, const void *place) {
    const Sought *sought = place;
    SortOrder order = sought->plan->sort.order;
    for (uint32_t index = 0; index < order.count; index++) {
        const SortKey *key = &order.keys[index];
        const Column *column = &sought->columns[key->column];
        Value value = column_get(column, sought->row);
        int comparison = sort_key_compare(key, column->physical,
                                          &((const RankedRow *)link)->values[key->column], &value);
        if (comparison != 0) return comparison < 0;
    }
    return true;
}

static int compare_values(const SetLink *link, const Sought *sought) {
    for (uint32_t index = 0; index < sought->plan->schema.count; index++) {
        const Column *column = &sought->columns[index];
        Value value = column_get(column, sought->row);
        int comparison =
            value_compare(column->physical, &row_by_value(link)->values[index], &value);
        if (comparison != 0) return comparison;
    }
    return 0;
}

/* Among equal rows the latest comes first, and so is the one that a retraction takes. */
static bool is_less_by_value(const SetLink *link, const void *place) {
    return compare_values(link, place) < 0;
}

static Status top_n_init(Operator *base, Error *error) {
    (void)error;
    TopN *self = (TopN *)base;
    self->leaving = buffer_in(&base->memory);
    self->entering = buffer_in(&base->memory);
    self->doomed = buffer_in(&base->memory);
    self->outlet = outlet_of(base);
    return STATUS_OK;
}

static void free_doomed(TopN *self) {
    RankedRow **rows = (RankedRow **)self->doomed.data;
    for (size_t index = 0; index < self->doomed.length / sizeof(RankedRow *); index++)
        memory_free(&self->base.memory, rows[index], rows[index]->size_bytes);
    buffer_clear(&self->doomed);
}

static void top_n_release(Operator *base) {
    TopN *self = (TopN *)base;
    for (SetLink *link; (link = set_first(&self->by_rank));) {
        set_remove(&self->by_rank, link);
        memory_free(&base->memory, link, ((RankedRow *)link)->size_bytes);
    }
    free_doomed(self);
    buffer_release(&self->leaving);
    buffer_release(&self->entering);
    buffer_release(&self->doomed);
    outlet_release(&self->outlet);
}

static void list_values(Buffer *list, const RankedRow *row) {
    const Value *values = row->values;
    buffer_append(list, &values, sizeof(Value *));
}

/* Takes a row out of the order. It is freed once the tick has been reported. */
static Status discard(TopN *self, RankedRow *row, Error *error) {
    buffer_append(&self->doomed, &row, sizeof(RankedRow *));
    TRY(buffer_status(&self->doomed, error));
    set_remove(&self->by_rank, &row->by_rank);
    return STATUS_OK;
}

static Status insert(TopN *self, const Sought *sought, RankedRow **out, Error *error) {
    uint32_t width = sought->plan->schema.count;
    size_t size_bytes = sizeof(RankedRow) + row_packed_bytes(sought->columns, width, sought->row);
    RankedRow *row = memory_allocate(&self->base.memory, size_bytes);
    if (!row) return fail_memory(error);
    *row = (RankedRow){.size_bytes = size_bytes};
    row_pack(sought->columns, width, sought->row, row->values);
    set_insert_before(&self->by_rank, set_seek(&self->by_rank, ranks_before, sought),
                      &row->by_rank);
    if (keeps_all(self))
        set_insert_before(&self->by_value, set_seek(&self->by_value, is_less_by_value, sought),
                          &row->by_value);
    *out = row;
    return STATUS_OK;
}

static Status add_row(TopN *self, const Sought *sought, Error *error) {
    bool is_full = self->within_count >= range_end(self->base.plan->sort.range);
    const RankedRow *next = (RankedRow *)set_seek(&self->by_rank, ranks_before, sought);
    bool may_be_within = self->has_changed || !is_full || (next && next->is_within);
    if (!may_be_within && !keeps_all(self)) return STATUS_OK;
    self->has_changed = may_be_within;
    RankedRow *row;
    return insert(self, sought, &row, error);
}

static Status retract_row(TopN *self, const Sought *sought, Error *error) {
    SetLink *link = set_seek(&self->by_value, is_less_by_value, sought);
    if (!link || compare_values(link, sought) != 0) return STATUS_OK;
    RankedRow *row = row_by_value(link);
    TRY(discard(self, row, error));
    set_remove(&self->by_value, link);
    if (row->is_shown) list_values(&self->leaving, row);
    self->has_changed |= row->is_within;
    self->within_count -= row->is_within;
    return STATUS_OK;
}

/* Walks from the best row until it has seen all that are within the range, or were. */
static Status rank_again(TopN *self, Error *error) {
    RowRange range = self->base.plan->sort.range;
    uint64_t unseen = self->within_count;
    uint64_t place = 0;
    for (SetLink *link = set_first(&self->by_rank); link; place++) {
        if (place >= range_end(range) && unseen == 0 && keeps_all(self)) break;
        RankedRow *row = (RankedRow *)link;
        link = set_next(link);
        unseen -= row->is_within;
        row->is_within = place < range_end(range);
        bool is_shown = row->is_within && place >= range.offset;
        if (is_shown != row->is_shown)
            list_values(is_shown ? &self->entering : &self->leaving, row);
        row->is_shown = is_shown;
        if (!row->is_within && !keeps_all(self)) TRY(discard(self, row, error));
    }
    self->within_count = min_size(place, range_end(range));
    return STATUS_OK;
}

static Status emit_list(TopN *self, Buffer *list, bool retracts, Step *step) {
    TRY(buffer_status(list, step->error));
    Schema schema = self->base.plan->schema;
    uint32_t count = (uint32_t)(list->length / sizeof(Value *));
    Column *columns = arena_allocate(step->scratch, schema.count, sizeof *columns);
    Tick *ticks = arena_allocate(step->scratch, count, sizeof *ticks);
    uint8_t *retractions = arena_allocate(step->scratch, count, 1);
    if (!columns || !ticks || !retractions) return fail_memory(step->error);
    TRY(rows_unpack(schema, (const Value **)list->data, count, step->scratch, columns,
                    step->error));
    for (uint32_t row = 0; row < count; row++) {
        ticks[row] = self->changed_at;
        retractions[row] = retracts;
    }
    buffer_clear(list);
    Batch rows = {count, schema.count, columns, ticks, .retractions = retractions};
    return outlet_add(&self->outlet, &rows, step);
}

static Status report(TopN *self, Step *step) {
    if (self->has_changed) {
        ArenaMark mark = arena_mark(step->scratch);
        TRY(rank_again(self, step->error));
        TRY(emit_list(self, &self->leaving, true, step));
        TRY(emit_list(self, &self->entering, false, step));
        arena_rewind(step->scratch, mark);
        self->has_changed = false;
    }
    free_doomed(self);
    return STATUS_OK;
}

static Status top_n_push(Operator *base, uint32_t input, const Batch *rows, Step *step) {
    (void)input;
    TopN *self = (TopN *)base;
    for (uint32_t row = 0; row < rows->count; row++) {
        if (rows->ticks[row] != self->changed_at) TRY(report(self, step));
        self->changed_at = rows->ticks[row];
        Sought sought = {base->plan, rows->columns, row};
        TRY(batch_retracts(rows, row) ? retract_row(self, &sought, step->error)
                                      : add_row(self, &sought, step->error));
    }
    for (uint32_t index = 0; index < rows->move_count; index++) {
        if (rows->moves[index].lane != LANE_CLOCK) continue;
        TRY(report(self, step));
        TRY(outlet_add_move(&self->outlet, rows->moves[index], step));
    }
    if (rows->ends) TRY(report(self, step));
    if (rows->count > 0 && !rows->ends) operator_await_end_of_step(base);
    outlet_send(&self->outlet, rows->ends, step);
    return STATUS_OK;
}

static Status top_n_end_step(Operator *base, Step *step) {
    TopN *self = (TopN *)base;
    TRY(report(self, step));
    outlet_send(&self->outlet, false, step);
    return STATUS_OK;
}

static Status top_n_save(Operator *base, SavedState *out, Step *step) {
    (void)step;
    Buffer *part = state_part(out, GROUP_UNKEYED);
    for (SetLink *link = set_first(&((TopN *)base)->by_rank); link; link = set_next(link)) {
        const RankedRow *row = (RankedRow *)link;
        write_u8(part, row->is_within);
        write_u8(part, row->is_shown);
        row_save(base->plan->schema, row->values, part);
    }
    return STATUS_OK;
}

static Status top_n_restore(Operator *base, KeyGroup group, Reader *in, Step *step) {
    (void)group;
    TopN *self = (TopN *)base;
    bool is_within = read_u8(in);
    bool is_shown = read_u8(in);
    Column *columns;
    RankedRow *row;
    TRY(row_restore(base->plan->schema, in, step->scratch, &columns, step->error));
    TRY(insert(self, &(Sought){base->plan, columns, 0}, &row, step->error));
    row->is_within = is_within;
    row->is_shown = is_shown;
    self->within_count += is_within;
    return STATUS_OK;
}

const OperatorClass top_n_class = {
    .size_bytes = sizeof(TopN),
    .init = top_n_init,
    .push = top_n_push,
    .end_step = top_n_end_step,
    .save = top_n_save,
    .restore = top_n_restore,
    .release = top_n_release,
};
