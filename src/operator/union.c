/* UNION ALL. Rows pass at once, and the watermarks are the inputs' joint ones. */
#include "operator/operators.h"
#include "runtime/outlet.h"
#include "runtime/progress.h"

typedef struct {
    Operator base;
    Progress progress;
} Union;

static Progress *progress_of(Operator *self) { return &((Union *)self)->progress; }

static Status union_init(Operator *self, Error *error) {
    return progress_init(progress_of(self), &self->memory, self->plan->input_count, error);
}

static void union_release(Operator *self) { progress_release(progress_of(self)); }

static Status union_push(Operator *self, uint32_t input, const Batch *rows, Step *step) {
    Progress *progress = progress_of(self);
    Move *moves =
        arena_allocate(step->scratch, (size_t)rows->move_count + LANE_COUNT, sizeof *moves);
    if (!moves) return fail_memory(step->error);
    uint32_t count = 0;
    for (uint32_t index = 0; index < rows->move_count; index++) {
        Move move = rows->moves[index];
        progress_note(progress, input, move);
        count += progress_advance(progress, move.lane, move.tick, &moves[count]);
    }
    bool ends = rows->ends && progress_end(progress, input);
    for (Lane lane = LANE_CLOCK; rows->ends && !ends && lane < LANE_COUNT; lane++)
        count += progress_advance(progress, lane, tick_of_end(rows), &moves[count]);

    Batch passed = *rows;
    passed.moves = moves;
    passed.move_count = count;
    passed.ends = ends;
    operator_emit(self, &passed, step);
    return STATUS_OK;
}

static Status union_save(Operator *self, SavedState *out, Step *step) {
    (void)step;
    progress_save(progress_of(self), state_part(out, GROUP_UNKEYED));
    return STATUS_OK;
}

static Status union_restore(Operator *self, KeyGroup group, Reader *in, Step *step) {
    (void)group;
    progress_restore(progress_of(self), in);
    return reader_status(in, step->error);
}

const OperatorClass union_class = {
    .size_bytes = sizeof(Union),
    .init = union_init,
    .push = union_push,
    .save = union_save,
    .restore = union_restore,
    .release = union_release,
};
