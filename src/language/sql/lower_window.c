/* What the window functions in FROM share with the older form in GROUP BY. */
#include "language/sql/lower.h"
#include "plan/event_time.h"

static Status bind_length(Planner *planner, const Field *column, const Tree *tree, const char *what,
                          int64_t *out) {
    const Expr *length;
    TRY(bind_constant(planner, tree, what, &length));
    return error_locate(planner->error, tree->span,
                        duration_for(column, length, what, out, planner->error));
}

Status bind_window(Planner *planner, const Scope *scope, const WindowCall *call, WindowShape *shape,
                   const Expr **time) {
    TRY(bind_value(&(Binder){planner, scope, .clause = "a window's time"}, call->time, time));
    Field column = {.type = (*time)->type};
    TRY(expr_label(planner, *time, &column.name));
    TRY(error_locate(planner->error, call->time->span, require_time_type(&column, planner->error)));

    *shape = (WindowShape){.kind = call->kind, .is_integer = type_is_integer(column.type)};
    if (call->lengths[1]) {
        TRY(bind_length(planner, &column, call->lengths[0], "a window's step", &shape->step));
        TRY(bind_length(planner, &column, call->lengths[1], "a window's size", &shape->size));
    } else {
        const char *what = call->kind == WINDOW_SESSION ? "a session's gap" : "a window's size";
        TRY(bind_length(planner, &column, call->lengths[0], what, &shape->size));
        shape->step = shape->size;
    }
    if (call->may_swap && shape->step > shape->size) {
        int64_t size = shape->step;
        shape->step = shape->size;
        shape->size = size;
    }
    if (!call->offset) return STATUS_OK;
    return bind_length(planner, &column, call->offset, "a window's offset", &shape->offset);
}

Status lower_window(Planner *planner, const Scope *scope, const WindowCall *call,
                    const Expr **partition, uint32_t partition_count, const Plan **out) {
    uint32_t *keys = arena_allocate(planner->arena, partition_count, sizeof *keys);
    if (!keys) return fail_memory(planner->error);
    WindowPlan window = {.partition = {keys, partition_count}};
    const Expr *time;
    const Plan *input = scope->plan;
    TRY(bind_window(planner, scope, call, &window.shape, &time));
    TRY(plan_with_column(planner, &input, time, &window.time_column));
    for (uint32_t index = 0; index < partition_count; index++) {
        TRY(plan_with_column(planner, &input, partition[index], &keys[index]));
        TRY(plan_column(planner, input, keys[index], &partition[index]));
    }
    const char *name = window_kind_name(call->kind);
    Status status = require_event_time(planner, input, window.time_column, name);
    TRY(error_locate(planner->error, call->time->span, status));
    return plan_window(planner, input, window, out);
}
