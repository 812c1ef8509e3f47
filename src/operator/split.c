/* Makes several ticks of one. Later ticks of the same event shift to make room. */
#include "operator/operators.h"
#include "runtime/outlet.h"

typedef struct {
    Operator base;
    TickCounter ticks;
} Split;

static bool continues_run(ColumnList keys, const Batch *rows, uint32_t row) {
    if (keys.count == 0 || row == 0 || rows->ticks[row] != rows->ticks[row - 1]) return false;
    for (uint32_t key = 0; key < keys.count; key++) {
        const Column *column = &rows->columns[keys.columns[key]];
        if (column_compare(column, row - 1, column, row) != 0) return false;
    }
    return true;
}

static Status split_push(Operator *base, uint32_t input, const Batch *rows, Step *step) {
    (void)input;
    TickCounter *counter = &((Split *)base)->ticks;
    Tick *ticks = arena_allocate(step->scratch, rows->count, sizeof *ticks);
    Move *moves = arena_copy(step->scratch, rows->moves, rows->move_count, sizeof *moves);
    if (!ticks || !moves) return fail_memory(step->error);
    for (uint32_t row = 0, move = 0; row < rows->count || move < rows->move_count;) {
        if (row < rows->count &&
            (move == rows->move_count || rows->ticks[row] <= moves[move].tick)) {
            ticks[row] = continues_run(base->plan->split.keys, rows, row)
                             ? counter->last
                             : tick_after(counter, rows->ticks[row], step);
            row++;
        } else {
            moves[move].tick = tick_with(counter, moves[move].tick, step);
            move++;
        }
    }
    Batch split = *rows;
    split.ticks = ticks;
    split.moves = moves;
    operator_emit(base, &split, step);
    return STATUS_OK;
}

const OperatorClass split_class = {
    .size_bytes = sizeof(Split),
    .takes_whole_ticks = true,
    .push = split_push,
};
