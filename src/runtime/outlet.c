#include "runtime/outlet.h"

void outlet_release(Outlet *outlet) { batch_buffer_release(&outlet->buffer); }

Status outlet_add(Outlet *outlet, const Batch *rows, Step *step) {
    TRY(batch_buffer_append(&outlet->buffer, rows, step->error));
    if (outlet->buffer.rows.count >= step->batch_rows) outlet_send(outlet, false, step);
    return outlet->owner->is_stopped ? STATUS_INTERRUPTED : STATUS_OK;
}

Status outlet_add_columns(Outlet *outlet, Column *columns, uint32_t count, Tick tick, Step *step) {
    Tick *ticks = arena_allocate(step->scratch, count, sizeof *ticks);
    if (!ticks) return fail_memory(step->error);
    for (uint32_t row = 0; row < count; row++)
        ticks[row] = tick;
    Batch rows = {count, outlet->owner->plan->schema.count, columns, .ticks = ticks};
    return outlet_add(outlet, &rows, step);
}

Status outlet_add_move(Outlet *outlet, Move move, Step *step) {
    move.tick = tick_with(&outlet->ticks, move.tick, step);
    buffer_append(&outlet->buffer.moves, &move, sizeof move);
    return buffer_status(&outlet->buffer.moves, step->error);
}

void outlet_send(Outlet *outlet, bool ends, Step *step) {
    Batch batch = batch_buffer_view(&outlet->buffer);
    batch.ends = ends;
    operator_emit(outlet->owner, &batch, step);
    batch_buffer_clear(&outlet->buffer);
}
