/* DISTINCT for any function of one argument: a set of values stands in front of its state. */
#include "aggregate/value_set.h"
#include "aggregate/wrappers.h"

static void *inner_state(const void *state) { return (char *)state + sizeof(ValueSet); }

static MethodRows inner_rows(const MethodRows *rows, void *const *changed) {
    MethodRows inner = *rows;
    inner.blocks = changed;
    inner.offset += sizeof(ValueSet);
    return inner;
}

static Status distinct_add(const MethodContext *context, const MethodRows *rows, Error *error) {
    void **changed = arena_allocate(rows->scratch, rows->count, sizeof *changed);
    if (!changed) return fail_memory(error);
    TRY(value_set_add(context, rows, changed, error));
    MethodRows inner = inner_rows(rows, changed);
    return context->inner->add(context, &inner, error);
}

static Status distinct_remove(const MethodContext *context, const MethodRows *rows, Error *error) {
    void **changed = arena_allocate(rows->scratch, rows->count, sizeof *changed);
    if (!changed) return fail_memory(error);
    value_set_remove(context, rows, changed);
    MethodRows inner = inner_rows(rows, changed);
    return context->inner->remove(context, &inner, error);
}

static Status distinct_value(const MethodContext *context, const void *state, Arena *scratch,
                             Value *out, Error *error) {
    return context->inner->value(context, inner_state(state), scratch, out, error);
}

static void distinct_save(const MethodContext *context, const void *state, Buffer *out) {
    value_set_save(context, state, out);
    method_save(context->inner, context, inner_state(state), out);
}

static Status distinct_restore(const MethodContext *context, void *state, Reader *in,
                               Error *error) {
    TRY(value_set_restore(context, state, in, error));
    return method_restore(context->inner, context, inner_state(state), in, error);
}

static void distinct_release(const MethodContext *context, void *state) {
    value_set_release(context, state);
    method_release(context->inner, context, inner_state(state));
}

const Method DISTINCT_METHOD = {
    .state_bytes = sizeof(ValueSet),
    .grows = true,
    .add = distinct_add,
    .value = distinct_value,
    .remove = distinct_remove,
    .save = distinct_save,
    .restore = distinct_restore,
    .release = distinct_release,
};
