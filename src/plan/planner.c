#include "plan/planner.h"

Status plan_derive_over(Planner *planner, const Plan *input, Plan draft, const Plan **out) {
    draft.inputs = &input;
    draft.input_count = 1;
    return plan_derive(planner, &draft, out);
}

Status plan_column(Planner *planner, const Plan *plan, uint32_t column, const Expr **out) {
    return expr_column(&planner->exprs, column, plan_name(plan, column), plan_type(plan, column),
                       out);
}

Status plan_columns(Planner *planner, const Plan *plan, uint32_t extra, const Expr ***out) {
    uint32_t count = plan->schema.count;
    const Expr **values = arena_zeroed(planner->arena, (size_t)count + extra, sizeof(Expr *));
    if (!values) return fail_memory(planner->error);
    for (uint32_t column = 0; column < count; column++)
        TRY(plan_column(planner, plan, column, &values[column]));
    *out = values;
    return STATUS_OK;
}

Status first_columns(Planner *planner, uint32_t count, ColumnList *out) {
    uint32_t *columns = arena_allocate(planner->arena, count, sizeof *columns);
    if (!columns) return fail_memory(planner->error);
    for (uint32_t column = 0; column < count; column++)
        columns[column] = column;
    *out = (ColumnList){columns, count};
    return STATUS_OK;
}

Status column_list_add(Planner *planner, ColumnList *list, uint32_t column) {
    uint32_t *columns = arena_allocate(planner->arena, list->count + 1, sizeof *columns);
    if (!columns) return fail_memory(planner->error);
    if (list->count > 0) memcpy(columns, list->columns, list->count * sizeof *columns);
    columns[list->count] = column;
    *list = (ColumnList){columns, list->count + 1};
    return STATUS_OK;
}

bool column_list_names(ColumnList list, const Expr *value) {
    for (uint32_t index = 0; value->kind == EXPR_COLUMN && index < list.count; index++)
        if (list.columns[index] == value->column) return true;
    return false;
}
