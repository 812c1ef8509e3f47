/* Keeps each key's current row, and retracts it when another replaces it. While a batch is in hand,
 * new rows lie in scratch. Only the last of each key is then copied to the state. */
#include "plan/revision.h"

#include "operator/operators.h"
#include "operator/pieces.h"
#include "operator/row_slot.h"
#include "runtime/fault.h"
#include "runtime/key_table.h"
#include "value/decimal.h"

/* What a difference saw in its key's previous row. */
typedef struct {
    Value value;
    Value witness;
} Baseline;

typedef struct {
    KeyEntry entry;
    RowSlot slot;
    const Value *row; /* in the slot or in scratch; NULL for a new key */
    bool is_retracted;

    /* These name rows of the batch in hand. */
    uint32_t retracted_by;
    uint32_t made_from; /* if `row` is in scratch */
    uint32_t last_row;

    Baseline baselines[];
} Current;

typedef struct {
    Operator base;
    KeyTable table;
    uint64_t rows_seen;
} Revision;

/* The batch in hand, with a column for each difference, and the output that has yet to leave. */
typedef struct {
    Batch rows;
    Batch progress;
    const Value **outputs;
    Tick *ticks;
    uint8_t *retractions;
    uint32_t count;
} Work;

static uint32_t first_difference(const Plan *plan) { return plan_input(plan)->schema.count; }

static Status revision_init(Operator *base, Error *error) {
    const RevisionPlan *settings = base->plan->revision;
    KeyTableSetup setup = {base->plan->schema, settings->key,
                           .entry_bytes =
                               sizeof(Current) + settings->difference_count * sizeof(Baseline)};
    return key_table_init(&((Revision *)base)->table, base, setup, error);
}

static void revision_release(Operator *base) {
    KeyTable *table = &((Revision *)base)->table;
    uint32_t cursor = 0;
    for (KeyEntry *entry; (entry = key_table_next(table, &cursor));)
        row_slot_release(&((Current *)entry)->slot, &base->memory);
    key_table_release(table);
}

/* ---- Differences ---- */

/* Returns false on overflow. A NULL is all zeros beneath. */
static bool subtract(Type type, const Value *value, const Value *previous, Type result_type,
                     Value *out) {
    if (type_is_floating(type)) {
        *out = value_real(value->real - previous->real);
        return true;
    }
    *out = value_integer(0);
    if (type_is_integer(type))
        return !subtract_overflows_i64(value->integer, previous->integer, &out->integer);
    Decimal negated = {-decimal_of(type, previous).digits, type.scale};
    int128 digits;
    if (!decimal_add(decimal_of(type, value), negated, &digits)) return false;
    *out = value_decimal(result_type, digits);
    return true;
}

static Baseline baseline_at(const Difference *difference, const Batch *rows, uint32_t row) {
    return (Baseline){column_get(&rows->columns[difference->column], row),
                      difference->has_witness
                          ? column_get(&rows->columns[difference->witness_column], row)
                          : value_null()};
}

static bool last_stands(const Baseline *now, const Baseline *before) {
    return !now->witness.is_null && !before->witness.is_null &&
           now->witness.integer == before->witness.integer;
}

static Status find_differences(const Plan *plan, const Current *current, const Batch *rows,
                               uint32_t row, Error *error) {
    static const Baseline none = {{.is_null = true}, {.is_null = true}};
    for (uint32_t index = 0; index < plan->revision->difference_count; index++) {
        const Difference *difference = &plan->revision->differences[index];
        uint32_t column = first_difference(plan) + index;
        const Baseline *before = current->row ? &current->baselines[index] : &none;
        Baseline now = baseline_at(difference, rows, row);
        Value result;
        if (current->row && last_stands(&now, before))
            result = current->row[column];
        else if (!subtract(plan_type(plan, difference->column), &now.value, &before->value,
                           plan_type(plan, column), &result))
            return fail_row(error, row, STATUS_OVERFLOW, "%s is out of range for %s",
                            difference->label, type_name(plan_type(plan, column)).text);
        column_set(&rows->columns[column], row, &result);
    }
    return STATUS_OK;
}

static bool is_unchanged(const Current *current, const Batch *rows, uint32_t column, uint32_t row) {
    Value value = column_get(&rows->columns[column], row);
    return !value.is_null &&
           value_compare(rows->columns[column].physical, &value, &current->row[column]) == 0;
}

static bool is_repeat(const Plan *plan, const Current *current, const Batch *rows, uint32_t row) {
    const RevisionPlan *settings = plan->revision;
    bool is_same = settings->skips_repeats && current->row && !current->is_retracted;
    for (uint32_t index = 0; is_same && index < settings->compared.count; index++)
        is_same = is_unchanged(current, rows, settings->compared.columns[index], row);
    for (uint32_t column = first_difference(plan); is_same && column < rows->width; column++)
        is_same = is_unchanged(current, rows, column, row);
    return is_same;
}

/* ---- Output ---- */

static void add_output(Work *work, const Value *values, uint32_t row, bool retracts) {
    work->outputs[work->count] = values;
    work->ticks[work->count] = work->rows.ticks[row];
    work->retractions[work->count++] = retracts;
}

/* `piece` has the progress that goes with it. */
static Status send(Operator *self, Work *work, Batch piece, Step *step) {
    Schema schema = self->plan->schema;
    piece.columns = arena_allocate(step->scratch, schema.count, sizeof(Column));
    if (!piece.columns) return fail_memory(step->error);
    TRY(rows_unpack(schema, work->outputs, work->count, step->scratch, piece.columns, step->error));
    piece.count = work->count;
    piece.width = schema.count;
    piece.ticks = work->ticks;
    piece.retractions = work->retractions;
    work->count = 0;
    operator_emit(self, &piece, step);
    return STATUS_OK;
}

static Status blame(Operator *self, Work *work, uint32_t row, Step *step) {
    Error fault = *step->error;
    Batch piece = {0};
    share_progress_before(&work->progress, work->rows.ticks[row], &piece);
    TRY(send(self, work, piece, step));
    *step->error = fault;
    return operator_blame(self, input_row(self, &work->rows, row), step);
}

/* ---- Rows ---- */

static void retract(Current *current, Work *work, uint32_t row) {
    if (!current->row || current->is_retracted) return;
    add_output(work, current->row, row, true);
    current->is_retracted = true;
    current->retracted_by = row;
}

static Status replace(Revision *self, Current *current, Work *work, uint32_t row, Step *step) {
    const Plan *plan = self->base.plan;
    const Batch *rows = &work->rows;
    if (current->is_retracted && rows->ticks[current->retracted_by] != rows->ticks[row])
        current->row = NULL;
    if (!current->row) current->entry.ordinal = self->rows_seen + row;
    if (find_differences(plan, current, rows, row, step->error) != STATUS_OK)
        return blame(&self->base, work, row, step);
    for (uint32_t index = 0; index < plan->revision->difference_count; index++)
        current->baselines[index] = baseline_at(&plan->revision->differences[index], rows, row);
    if (is_repeat(plan, current, rows, row)) return STATUS_OK;

    Value *values =
        arena_allocate(step->scratch, 1, row_packed_bytes(rows->columns, rows->width, row));
    if (!values) return fail_memory(step->error);
    row_pack(rows->columns, rows->width, row, values);
    retract(current, work, row);
    add_output(work, values, row, false);
    current->row = values;
    current->made_from = row;
    current->is_retracted = false;
    return STATUS_OK;
}

static bool is_retraction(const RevisionPlan *settings, const Batch *rows, uint32_t row) {
    return batch_retracts(rows, row) ||
           (settings->has_count &&
            column_get(&rows->columns[settings->count_column], row).integer == 0);
}

static Status settle(Revision *self, Current *current, const Batch *rows, Error *error) {
    if (!current->row || current->is_retracted) {
        row_slot_release(&current->slot, &self->base.memory);
        key_table_remove(&self->table, &current->entry);
    } else if (current->row != current->slot.values) {
        TRY(row_slot_set(&current->slot, &self->base.memory, rows->columns, rows->width,
                         current->made_from, error));
        current->row = current->slot.values;
    }
    return STATUS_OK;
}

static Status work_init(Work *work, const Plan *plan, const Batch *rows, Step *step) {
    size_t most = (size_t)rows->count * 2;
    *work =
        (Work){*rows, batch_progress(rows), arena_allocate(step->scratch, most, sizeof(Value *)),
               arena_allocate(step->scratch, most, sizeof(Tick)),
               .retractions = arena_allocate(step->scratch, most, 1)};
    Column *columns = arena_allocate(step->scratch, plan->schema.count, sizeof *columns);
    if (!work->outputs || !work->ticks || !work->retractions || !columns)
        return fail_memory(step->error);
    for (uint32_t column = 0; column < plan->schema.count; column++) {
        if (column < first_difference(plan))
            columns[column] = rows->columns[column];
        else
            TRY(column_allocate(type_physical(plan_type(plan, column)), rows->count, step->scratch,
                                &columns[column], step->error));
    }
    work->rows.columns = columns;
    work->rows.width = plan->schema.count;
    return STATUS_OK;
}

static Status revision_push(Operator *base, uint32_t input, const Batch *rows, Step *step) {
    (void)input;
    Revision *self = (Revision *)base;
    if (rows->count == 0) {
        operator_emit(base, rows, step);
        return STATUS_OK;
    }
    KeyEntry **entries = arena_allocate(step->scratch, rows->count, sizeof(KeyEntry *));
    if (!entries) return fail_memory(step->error);
    Work work;
    KeyBatch keys;
    TRY(work_init(&work, base->plan, rows, step));
    TRY(key_table_encode(&self->table, rows, NULL, &keys, step));
    TRY(key_table_find_or_add(&self->table, &keys, 0, rows->count, self->rows_seen, entries,
                              step->error));
    for (uint32_t row = 0; row < rows->count; row++) {
        Current *current = (Current *)entries[row];
        current->last_row = row;
        if (is_retraction(base->plan->revision, rows, row))
            retract(current, &work, row);
        else
            TRY(replace(self, current, &work, row, step));
    }
    TRY(send(base, &work, work.progress, step));
    self->rows_seen += rows->count;
    for (uint32_t row = 0; row < rows->count; row++)
        if (((Current *)entries[row])->last_row == row)
            TRY(settle(self, (Current *)entries[row], &work.rows, step->error));
    return STATUS_OK;
}

/* ---- Saved state ---- */

static Physical baseline_physical(const Plan *plan, uint32_t index) {
    return type_physical(plan_type(plan, plan->revision->differences[index].column));
}

static Status revision_save(Operator *base, SavedState *out, Step *step) {
    Revision *self = (Revision *)base;
    write_u64(state_part(out, GROUP_UNKEYED), self->rows_seen);
    SortEntry *entries;
    TRY(key_table_in_order(&self->table, &entries, step));
    for (uint32_t at = 0; at < self->table.count; at++) {
        const Current *current = entries[at].pointer;
        Buffer *part = key_table_save_key(&self->table, &current->entry, out);
        for (uint32_t index = 0; index < base->plan->revision->difference_count; index++) {
            const Baseline *baseline = &current->baselines[index];
            value_save(baseline_physical(base->plan, index), &baseline->value, part);
            value_save(PHYSICAL_I64, &baseline->witness, part);
        }
        row_save(base->plan->schema, current->row, part);
    }
    return STATUS_OK;
}

static Status revision_restore(Operator *base, KeyGroup group, Reader *in, Step *step) {
    Revision *self = (Revision *)base;
    if (group == GROUP_UNKEYED) {
        self->rows_seen = read_u64(in);
        return STATUS_OK;
    }
    KeyEntry *entry;
    TRY(key_table_restore_key(&self->table, in, &entry, step));
    Current *current = (Current *)entry;
    for (uint32_t index = 0; index < base->plan->revision->difference_count; index++) {
        current->baselines[index].value = value_restore(baseline_physical(base->plan, index), in);
        current->baselines[index].witness = value_restore(PHYSICAL_I64, in);
    }
    Column *row;
    TRY(row_restore(base->plan->schema, in, step->scratch, &row, step->error));
    TRY(row_slot_set(&current->slot, &base->memory, row, base->plan->schema.count, 0, step->error));
    current->row = current->slot.values;
    return STATUS_OK;
}

static uint64_t revision_count_held(const Operator *base) {
    return ((const Revision *)base)->table.count;
}

const OperatorClass revision_class = {
    .size_bytes = sizeof(Revision),
    .takes_whole_ticks = true,
    .init = revision_init,
    .push = revision_push,
    .save = revision_save,
    .restore = revision_restore,
    .release = revision_release,
    .count_held = revision_count_held,
};
