#include "operator/pairs.h"

#include "value/row.h"

static size_t nulls_bytes(const Pairs *pairs) {
    return pairs->outlet.owner->plan->schema.count * sizeof(Value);
}

Status pairs_init(Pairs *pairs, Operator *owner, Error *error) {
    Memory *memory = &owner->memory;
    Schema schema = owner->plan->schema;
    uint32_t left_width = owner->plan->inputs[LEFT]->schema.count;
    *pairs = (Pairs){
        .outlet = outlet_of(owner),
        .sides = {{schema.fields, left_width},
                  {schema.fields + left_width, schema.count - left_width}},
        .rows = {buffer_in(memory), buffer_in(memory)},
        .ticks = buffer_in(memory),
        .retractions = buffer_in(memory),
    };
    pairs->nulls = memory_allocate(memory, nulls_bytes(pairs));
    if (!pairs->nulls) return fail_memory(error);
    for (uint32_t column = 0; column < schema.count; column++)
        pairs->nulls[column] = value_null();
    return STATUS_OK;
}

void pairs_release(Pairs *pairs) {
    if (pairs->nulls) memory_free(&pairs->outlet.owner->memory, pairs->nulls, nulls_bytes(pairs));
    for (int side = LEFT; side < SIDE_COUNT; side++)
        buffer_release(&pairs->rows[side]);
    buffer_release(&pairs->ticks);
    buffer_release(&pairs->retractions);
    outlet_release(&pairs->outlet);
}

void pairs_join_tick(Pairs *pairs, Tick cause, const Step *step) {
    TickCounter *ticks = &pairs->outlet.ticks;
    if (pairs->is_open && pairs->cause == cause && ticks->step_number == step->number) return;
    tick_after(ticks, cause, step);
    pairs->cause = cause;
    pairs->is_open = true;
}

void pairs_next_tick(Pairs *pairs, const Step *step) {
    tick_after(&pairs->outlet.ticks, pairs->cause, step);
}

void pairs_begin_instant(Pairs *pairs, Tick cause, const Step *step) {
    tick_after(&pairs->outlet.ticks, cause, step);
    pairs->is_open = false;
}

static Status copy_out(Pairs *pairs, Step *step) {
    uint32_t count = (uint32_t)pairs->retractions.length;
    TRY(buffer_status(&pairs->ticks, step->error));
    TRY(buffer_status(&pairs->retractions, step->error));
    if (count == 0) return STATUS_OK;
    const Plan *plan = pairs->outlet.owner->plan;
    ArenaMark mark = arena_mark(step->scratch);
    Column *columns = arena_allocate(step->scratch, plan->schema.count, sizeof *columns);
    if (!columns) return fail_memory(step->error);
    for (int side = LEFT; side < SIDE_COUNT; side++) {
        TRY(buffer_status(&pairs->rows[side], step->error));
        TRY(rows_unpack(pairs->sides[side], (const Value **)pairs->rows[side].data, count,
                        step->scratch, columns + (side == RIGHT ? pairs->sides[LEFT].count : 0),
                        step->error));
        buffer_clear(&pairs->rows[side]);
    }
    Batch rows = {count, plan->schema.count, columns, .ticks = (Tick *)pairs->ticks.data};
    if (plan->is_changelog) rows.retractions = (uint8_t *)pairs->retractions.data;
    TRY(outlet_add(&pairs->outlet, &rows, step));
    buffer_clear(&pairs->ticks);
    buffer_clear(&pairs->retractions);
    arena_rewind(step->scratch, mark);
    return STATUS_OK;
}

Status pairs_add(Pairs *pairs, int side, const Value *row, const Value *partner, bool retracts,
                 Step *step) {
    if (!partner) partner = pairs->nulls;
    buffer_append(&pairs->rows[side], &row, sizeof(Value *));
    buffer_append(&pairs->rows[!side], &partner, sizeof(Value *));
    buffer_append(&pairs->ticks, &pairs->outlet.ticks.last, sizeof(Tick));
    write_u8(&pairs->retractions, retracts);
    return pairs->retractions.length < step->batch_rows ? STATUS_OK : copy_out(pairs, step);
}

/* The outlet may hold a move ahead of its rows, since it is only ever sent along with all of them.
 */
Status pairs_add_move(Pairs *pairs, Move move, Step *step) {
    pairs->is_open = false;
    return outlet_add_move(&pairs->outlet, move, step);
}

Status pairs_send(Pairs *pairs, bool ends, Step *step) {
    TRY(copy_out(pairs, step));
    outlet_send(&pairs->outlet, ends, step);
    return STATUS_OK;
}
