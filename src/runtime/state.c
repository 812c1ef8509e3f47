/* Saving and restoring a job's operators. */
#include "runtime/graph.h"

static void state_init(SavedState *state, Memory *memory) {
    for (KeyGroup group = 0; group <= GROUP_UNKEYED; group++)
        state->parts[group] = buffer_in(memory);
}

static void state_release(SavedState *state) {
    for (KeyGroup group = 0; group <= GROUP_UNKEYED; group++)
        buffer_release(&state->parts[group]);
}

static bool state_equal(const SavedState *a, const SavedState *b) {
    for (KeyGroup group = 0; group <= GROUP_UNKEYED; group++)
        if (!bytes_equal(buffer_bytes(&a->parts[group]), buffer_bytes(&b->parts[group])))
            return false;
    return true;
}

static Status save(Operator *op, SavedState *out, Step *step) {
    ArenaMark mark = arena_mark(step->scratch);
    TRY(op->class->save(op, out, step));
    arena_rewind(step->scratch, mark);
    for (KeyGroup group = 0; group <= GROUP_UNKEYED; group++)
        TRY(buffer_status(&out->parts[group], step->error));
    return STATUS_OK;
}

static Status restore_part(Operator *op, KeyGroup group, const Buffer *part, Step *step) {
    Reader in = {.rest = buffer_bytes(part)};
    while (reader_has_more(&in)) {
        ArenaMark mark = arena_mark(step->scratch);
        TRY(op->class->restore(op, group, &in, step));
        arena_rewind(step->scratch, mark);
    }
    return reader_status(&in, step->error);
}

static Status restore(Operator *op, const SavedState *state, Step *step) {
    const OperatorClass *class = op->class;
    if (class->release) class->release(op);
    memset(op + 1, 0, class->size_bytes - sizeof(Operator));
    if (class->init) TRY(class->init(op, step->error));
    TRY(restore_part(op, GROUP_UNKEYED, &state->parts[GROUP_UNKEYED], step));
    for (KeyGroup group = 0; group < KEY_GROUP_COUNT; group++)
        TRY(restore_part(op, group, &state->parts[group], step));
    return class->end_restore ? class->end_restore(op, step) : STATUS_OK;
}

Status operator_reload(Operator *op, Step *step) {
    SavedState before;
    SavedState after;
    state_init(&before, op->memory.parent);
    state_init(&after, op->memory.parent);
    Status status = save(op, &before, step);
    if (status == STATUS_OK) status = restore(op, &before, step);
    if (status == STATUS_OK) status = save(op, &after, step);
    if (status == STATUS_OK && !state_equal(&before, &after))
        status = fail(step->error, STATUS_CORRUPT, "restored state differs from what was saved");
    state_release(&before);
    state_release(&after);
    return status;
}

void job_reload(Job *job, Step *step) {
    for (size_t index = 0; index < job->operator_count && !job->has_failed; index++) {
        Operator *op = job->operators[index];
        if (op->class->save && !op->is_stopped && operator_reload(op, step) != STATUS_OK)
            graph_fail(op, 0, step->error);
    }
}
