#include "plan/column_refs.h"

void visit_column(const ColumnVisit *visit, uint32_t *column) {
    if (visit->uses)
        visit->uses[*column] = 1;
    else
        *column = visit->places[*column];
}

Status visit_expr(const ColumnVisit *visit, const Expr **value) {
    if (!visit->uses) return expr_substitute(&visit->planner->exprs, *value, visit->moved, value);
    expr_count_columns(*value, visit->uses);
    return STATUS_OK;
}

void *copy_items(const ColumnVisit *visit, const void *items, size_t count, size_t item_bytes) {
    return arena_copy(visit->planner->arena, items, count, item_bytes);
}

Status visit_exprs(const ColumnVisit *visit, const Expr *const *values, uint32_t count,
                   const Expr ***out) {
    *out = copy_items(visit, values, count, sizeof(Expr *));
    if (!*out) return fail_memory(visit->planner->error);
    for (uint32_t index = 0; index < count; index++)
        TRY(visit_expr(visit, &(*out)[index]));
    return STATUS_OK;
}

static uint32_t width_before(const Plan *const *inputs, int side) {
    uint32_t width = 0;
    for (int earlier = 0; earlier < side; earlier++)
        width += inputs[earlier]->schema.count;
    return width;
}

void visit_side_column(const ColumnVisit *visit, int side, uint32_t *column) {
    *column += width_before(visit->old_inputs, side);
    visit_column(visit, column);
    *column -= width_before(visit->new_inputs, side);
}

Status visit_side_list(const ColumnVisit *visit, int side, ColumnList *list) {
    uint32_t *columns = copy_items(visit, list->columns, list->count, sizeof *columns);
    if (!columns) return fail_memory(visit->planner->error);
    for (uint32_t index = 0; index < list->count; index++)
        visit_side_column(visit, side, &columns[index]);
    list->columns = columns;
    return STATUS_OK;
}

Status visit_list(const ColumnVisit *visit, ColumnList *list) {
    return visit_side_list(visit, LEFT, list);
}

Status visit_order(const ColumnVisit *visit, SortOrder *order) {
    SortKey *keys = copy_items(visit, order->keys, order->count, sizeof *keys);
    if (!keys) return fail_memory(visit->planner->error);
    for (uint32_t index = 0; index < order->count; index++)
        visit_column(visit, &keys[index].column);
    order->keys = keys;
    return STATUS_OK;
}
