#include "plan/prune.h"

#include "plan/builder.h"

#define DROPPED UINT32_MAX

/* A plan that has at least the columns that were needed of it. */
typedef struct {
    const Plan *plan;
    uint32_t *places; /* where each of the old columns now is, or DROPPED */
} Pruned;

/* What a node asks of its input. */
typedef struct {
    uint32_t *uses; /* not zero for each column that is needed */
    bool takes_undecoded;
} Needs;

static Status prune(Planner *planner, const Plan *plan, Needs needs, Pruned *out);

/* Needs of `input`, starting from the first `shared` of those in `uses`. */
static Status needs_of(Planner *planner, const Plan *input, const uint32_t *uses, uint32_t shared,
                       Needs *out) {
    *out = (Needs){arena_zeroed(planner->arena, input->schema.count, sizeof(uint32_t)), false};
    if (!out->uses) return fail_memory(planner->error);
    if (shared > 0) memcpy(out->uses, uses, shared * sizeof *uses);
    return STATUS_OK;
}

static void need_all(Needs needs, ColumnList columns) {
    for (uint32_t index = 0; index < columns.count; index++)
        needs.uses[columns.columns[index]] = 1;
}

/* The needed ones of `width` columns, and their places once the others are gone. */
static Status keep_needed(Planner *planner, const uint32_t *uses, uint32_t width, ColumnList *kept,
                          uint32_t **places) {
    uint32_t *columns = arena_allocate(planner->arena, width, sizeof *columns);
    *places = arena_allocate(planner->arena, width, sizeof **places);
    if (!columns || !*places) return fail_memory(planner->error);
    *kept = (ColumnList){columns, 0};
    for (uint32_t column = 0; column < width; column++) {
        (*places)[column] = uses[column] ? kept->count : DROPPED;
        if (uses[column]) columns[kept->count++] = column;
    }
    return STATUS_OK;
}

static Status move_list(Planner *planner, const uint32_t *places, ColumnList *list) {
    uint32_t *columns = arena_allocate(planner->arena, list->count, sizeof *columns);
    if (!columns) return fail_memory(planner->error);
    for (uint32_t index = 0; index < list->count; index++)
        columns[index] = places[list->columns[index]];
    list->columns = columns;
    return STATUS_OK;
}

/* For expr_substitute(): an expression for each old column of `before` that is still there. */
static Status moved_columns(Planner *planner, const Plan *before, Pruned after, const Expr ***out) {
    *out = arena_zeroed(planner->arena, before->schema.count, sizeof(Expr *));
    if (!*out) return fail_memory(planner->error);
    for (uint32_t column = 0; column < before->schema.count; column++)
        if (after.places[column] != DROPPED)
            TRY(plan_column(planner, after.plan, after.places[column], &(*out)[column]));
    return STATUS_OK;
}

/* Prunes to exactly the needed columns, decoded, for a node that keeps or copies whole rows. */
static Status prune_exactly(Planner *planner, const Plan *plan, Needs needs, Pruned *out) {
    Pruned loose;
    ColumnList kept;
    TRY(prune(planner, plan, needs, &loose));
    TRY(keep_needed(planner, needs.uses, plan->schema.count, &kept, &out->places));
    out->plan = loose.plan;
    if (loose.plan->schema.count == kept.count && !loose.plan->may_be_undecoded) return STATUS_OK;
    TRY(move_list(planner, loose.places, &kept));
    return plan_pick(planner, loose.plan, kept, &out->plan);
}

static Status prune_scan(Planner *planner, const Plan *plan, Needs needs, Pruned *out) {
    Plan draft = *plan;
    TRY(keep_needed(planner, needs.uses, plan->schema.count, &draft.scan.fields, &out->places));
    return plan_derive(planner, &draft, &out->plan);
}

static bool changes_nothing(const ProjectPlan *project, const Plan *input) {
    if (project->count != input->schema.count) return false;
    if (input->may_be_undecoded && !project->defers_decoding) return false;
    for (uint32_t index = 0; index < project->count; index++) {
        const Expr *value = project->values[index];
        if (value->kind != EXPR_COLUMN || value->column != index) return false;
        if (strcmp(project->names[index], plan_name(input, index)) != 0) return false;
    }
    return true;
}

static Status prune_project(Planner *planner, const Plan *plan, Needs needs, Pruned *out) {
    ColumnList kept;
    Needs below;
    TRY(keep_needed(planner, needs.uses, plan->schema.count, &kept, &out->places));
    TRY(needs_of(planner, plan_input(plan), NULL, 0, &below));
    below.takes_undecoded = true;
    for (uint32_t index = 0; index < kept.count; index++)
        expr_count_columns(plan->project.values[kept.columns[index]], below.uses);

    Pruned input;
    const Expr **moved;
    TRY(prune(planner, plan_input(plan), below, &input));
    TRY(moved_columns(planner, plan_input(plan), input, &moved));
    const Expr **values = arena_allocate(planner->arena, kept.count, sizeof(Expr *));
    const char **names = arena_allocate(planner->arena, kept.count, sizeof(char *));
    if (!values || !names) return fail_memory(planner->error);
    for (uint32_t index = 0; index < kept.count; index++) {
        uint32_t column = kept.columns[index];
        TRY(expr_substitute(&planner->exprs, plan->project.values[column], moved, &values[index]));
        names[index] = plan->project.names[column];
    }
    Plan draft = {PLAN_PROJECT, .project = {values, names, kept.count, needs.takes_undecoded}};
    out->plan = input.plan;
    if (changes_nothing(&draft.project, input.plan)) return STATUS_OK;
    return plan_derive_over(planner, input.plan, draft, &out->plan);
}

static Status prune_union(Planner *planner, const Plan *plan, Needs needs, Pruned *out) {
    const Plan **inputs = arena_allocate(planner->arena, plan->input_count, sizeof(Plan *));
    if (!inputs) return fail_memory(planner->error);
    needs.takes_undecoded = false;
    for (uint32_t index = 0; index < plan->input_count; index++) {
        TRY(prune_exactly(planner, plan->inputs[index], needs, out));
        inputs[index] = out->plan;
    }
    Plan draft = *plan;
    draft.inputs = inputs;
    return plan_derive(planner, &draft, &out->plan);
}

static bool has_time_column(const AggregatePlan *aggregate) {
    return aggregate->reporting == REPORT_ON_CLOSE || aggregate->reporting == REPORT_BY_WINDOW;
}

static Status move_calls(Planner *planner, const Expr *const *moved, const uint32_t *places,
                         AggregatePlan *aggregate) {
    AggregateCall *calls = arena_allocate(planner->arena, aggregate->call_count, sizeof *calls);
    if (!calls) return fail_memory(planner->error);
    uint32_t count = 0;
    for (uint32_t index = 0; index < aggregate->call_count; index++) {
        if (places[aggregate->keys.count + index] == DROPPED) continue;
        AggregateCall *call = &calls[count++];
        *call = aggregate->calls[index];
        call->inputs = arena_copy(planner->arena, call->inputs, call->input_count, sizeof(Expr *));
        if (!call->inputs) return fail_memory(planner->error);
        for (uint32_t input = 0; input < call->input_count; input++)
            call->inputs[input] = moved[call->inputs[input]->column];
    }
    aggregate->calls = calls;
    aggregate->call_count = count;
    return STATUS_OK;
}

static Status prune_aggregate(Planner *planner, const Plan *plan, Needs needs, Pruned *out) {
    Plan draft = *plan;
    AggregatePlan *aggregate = &draft.aggregate;
    Needs below;
    TRY(needs_of(planner, plan_input(plan), NULL, 0, &below));
    need_all(below, aggregate->keys);
    if (has_time_column(aggregate)) below.uses[aggregate->time_column] = 1;
    for (uint32_t column = 0; column < plan->schema.count; column++) {
        uint32_t index = column - aggregate->keys.count;
        bool is_call = column >= aggregate->keys.count && index < aggregate->call_count;
        if (!is_call) needs.uses[column] = 1;
        if (!is_call || !needs.uses[column]) continue;
        for (uint32_t input = 0; input < aggregate->calls[index].input_count; input++)
            expr_count_columns(aggregate->calls[index].inputs[input], below.uses);
    }
    ColumnList kept;
    Pruned input;
    const Expr **moved;
    TRY(keep_needed(planner, needs.uses, plan->schema.count, &kept, &out->places));
    TRY(prune_exactly(planner, plan_input(plan), below, &input));
    TRY(moved_columns(planner, plan_input(plan), input, &moved));
    TRY(move_calls(planner, moved, out->places, aggregate));
    TRY(move_list(planner, input.places, &aggregate->keys));
    if (has_time_column(aggregate)) aggregate->time_column = input.places[aggregate->time_column];
    return plan_derive_over(planner, input.plan, draft, &out->plan);
}

/* For a node that passes its input's columns on: adds those that it needs itself. */
static void add_own_needs(const Plan *plan, Needs *needs) {
    switch (plan->kind) {
    case PLAN_FILTER: expr_count_columns(plan->condition, needs->uses); break;
    case PLAN_WATERMARK: needs->uses[plan->watermark.column] = 1; break;
    case PLAN_REORDER: needs->uses[plan->reorder_column] = 1; break;
    case PLAN_DISTINCT: need_all(*needs, plan->distinct_columns); break;
    case PLAN_WINDOW:
        needs->uses[plan->window.time_column] = 1;
        need_all(*needs, plan->window.partition);
        break;
    case PLAN_SORT:
    case PLAN_TOP_N:
        for (uint32_t index = 0; index < plan->sort.order.count; index++)
            needs->uses[plan->sort.order.keys[index].column] = 1;
        break;
    default: break;
    }
}

static Status move_order(Planner *planner, const uint32_t *places, SortOrder *order) {
    SortKey *keys = arena_copy(planner->arena, order->keys, order->count, sizeof *keys);
    if (!keys) return fail_memory(planner->error);
    for (uint32_t index = 0; index < order->count; index++)
        keys[index].column = places[keys[index].column];
    order->keys = keys;
    return STATUS_OK;
}

/* Makes such a node name its own columns by their new places. */
static Status move_own_columns(Planner *planner, Plan *draft, Pruned input) {
    const uint32_t *places = input.places;
    const Expr **moved;
    switch (draft->kind) {
    case PLAN_FILTER:
        TRY(moved_columns(planner, plan_input(draft), input, &moved));
        return expr_substitute(&planner->exprs, draft->condition, moved, &draft->condition);
    case PLAN_WATERMARK: draft->watermark.column = places[draft->watermark.column]; break;
    case PLAN_REORDER: draft->reorder_column = places[draft->reorder_column]; break;
    case PLAN_DISTINCT: return move_list(planner, places, &draft->distinct_columns);
    case PLAN_WINDOW:
        draft->window.time_column = places[draft->window.time_column];
        return move_list(planner, places, &draft->window.partition);
    case PLAN_SORT:
    case PLAN_TOP_N: return move_order(planner, places, &draft->sort.order);
    default: break;
    }
    return STATUS_OK;
}

/* Prunes a node whose columns are its input's, and then any that it adds. */
static Status prune_passing(Planner *planner, const Plan *plan, Needs needs, Pruned *out) {
    uint32_t width = plan_input(plan)->schema.count;
    Needs below;
    TRY(needs_of(planner, plan_input(plan), needs.uses, width, &below));
    add_own_needs(plan, &below);
    below.takes_undecoded = plan->kind == PLAN_FILTER || plan->kind == PLAN_WATERMARK ||
                            (plan->kind == PLAN_LIMIT && needs.takes_undecoded);
    Pruned input;
    TRY((below.takes_undecoded ? prune : prune_exactly)(planner, plan_input(plan), below, &input));

    Plan draft = *plan;
    TRY(move_own_columns(planner, &draft, input));
    out->places = arena_allocate(planner->arena, plan->schema.count, sizeof(uint32_t));
    if (!out->places) return fail_memory(planner->error);
    for (uint32_t column = 0; column < plan->schema.count; column++)
        out->places[column] =
            column < width ? input.places[column] : input.plan->schema.count + (column - width);
    return plan_derive_over(planner, input.plan, draft, &out->plan);
}

static Status prune(Planner *planner, const Plan *plan, Needs needs, Pruned *out) {
    Needs own; /* a node may add to them */
    TRY(needs_of(planner, plan, needs.uses, plan->schema.count, &own));
    own.takes_undecoded = needs.takes_undecoded;
    switch (plan->kind) {
    case PLAN_SCAN: return prune_scan(planner, plan, own, out);
    case PLAN_PROJECT: return prune_project(planner, plan, own, out);
    case PLAN_UNION: return prune_union(planner, plan, own, out);
    case PLAN_AGGREGATE: return prune_aggregate(planner, plan, own, out);
    default: return prune_passing(planner, plan, own, out);
    }
}

Status plan_prune(Planner *planner, const Plan *plan, const Plan **out) {
    Needs all;
    TRY(needs_of(planner, plan, NULL, 0, &all));
    for (uint32_t column = 0; column < plan->schema.count; column++)
        all.uses[column] = 1;
    Pruned pruned;
    TRY(prune_exactly(planner, plan, all, &pruned));
    *out = pruned.plan;
    return STATUS_OK;
}
