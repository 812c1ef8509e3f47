#include "plan/column_refs.h"

#include "plan/node_rules.h"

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

static Status visit_exprs(const ColumnVisit *visit, const Expr *const *values, uint32_t count,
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

static Status visit_project(const ColumnVisit *visit, ProjectPlan *project) {
    const Expr **values;
    TRY(visit_exprs(visit, project->values, project->count, &values));
    project->values = values;
    return STATUS_OK;
}

static Status visit_aggregate(const ColumnVisit *visit, AggregatePlan *aggregate) {
    AggregateCall *calls =
        copy_items(visit, aggregate->calls, aggregate->call_count, sizeof *calls);
    if (!calls) return fail_memory(visit->planner->error);
    for (AggregateCall *call = calls; call < calls + aggregate->call_count; call++)
        TRY(visit_exprs(visit, call->inputs, call->input_count, &call->inputs));
    aggregate->calls = calls;
    if (aggregate->reporting >= REPORT_ON_CLOSE) visit_column(visit, &aggregate->time_column);
    return visit_list(visit, &aggregate->keys);
}

static Status visit_over(const ColumnVisit *visit, OverPlan *over) {
    OverCall *calls = copy_items(visit, over->calls, over->call_count, sizeof *calls);
    if (!calls) return fail_memory(visit->planner->error);
    for (OverCall *call = calls; call < calls + over->call_count; call++) {
        AggregateCall *aggregate = &call->aggregate;
        TRY(visit_exprs(visit, aggregate->inputs, aggregate->input_count, &aggregate->inputs));
        if (call->kind != OVER_LAG) continue;
        visit_column(visit, &call->lag_column);
        visit_column(visit, &call->default_column);
    }
    over->calls = calls;
    TRY(visit_list(visit, &over->partition));
    return visit_order(visit, &over->order);
}

static Status visit_top_n(const ColumnVisit *visit, TopNPlan *top) {
    if (top->reporting == REPORT_ON_CLOSE) visit_column(visit, &top->time_column);
    TRY(visit_list(visit, &top->partition));
    return visit_order(visit, &top->order);
}

static Status visit_join(const ColumnVisit *visit, JoinPlan *join) {
    for (int side = LEFT; side < SIDE_COUNT; side++) {
        TRY(visit_side_list(visit, side, &join->keys[side]));
        if (join->has_times) visit_side_column(visit, side, &join->time_columns[side]);
    }
    if (join->has_quiet_column) visit_side_column(visit, LEFT, &join->quiet_column);
    return join->condition ? visit_expr(visit, &join->condition) : STATUS_OK;
}

Status visit_column_refs(const ColumnVisit *visit, Plan *draft) {
    switch (draft->kind) {
    case PLAN_FILTER: return visit_expr(visit, &draft->condition);
    case PLAN_PROJECT: return visit_project(visit, &draft->project);
    case PLAN_AGGREGATE: return visit_aggregate(visit, &draft->aggregate);
    case PLAN_DISTINCT: return visit_list(visit, &draft->distinct_columns);
    case PLAN_SORT: return visit_order(visit, &draft->sort.order);
    case PLAN_TOP_N: return visit_top_n(visit, &draft->top_n);
    case PLAN_OVER: return visit_over(visit, &draft->over);
    case PLAN_JOIN: return visit_join(visit, &draft->join);
    case PLAN_WINDOW:
        visit_column(visit, &draft->window.time_column);
        return visit_list(visit, &draft->window.partition);
    case PLAN_WATERMARK: visit_column(visit, &draft->watermark.column); break;
    case PLAN_REORDER: visit_column(visit, &draft->reorder.column); break;
    case PLAN_UNNEST: visit_column(visit, &draft->unnest.column); break;
    case PLAN_SCAN:
    case PLAN_UNION:
    case PLAN_LIMIT:
    case PLAN_EMIT: break;
    default: return node_rules(draft)->visit ? node_rules(draft)->visit(visit, draft) : STATUS_OK;
    }
    return STATUS_OK;
}
