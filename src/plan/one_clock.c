#include "plan/one_clock.h"

#include "plan/builder.h"
#include "plan/clock.h"
#include "plan/retain.h"
#include "plan/share.h"

enum { TIME_COLUMN, SOURCE_COLUMN, FIRST_OWN_COLUMN };

typedef struct {
    const Plan *before;
    const Plan *after;
} Replacement;

typedef struct {
    Planner *planner;
    Replacement *items; /* the drivers, and after them the shared nodes that have been rewritten */
    uint32_t count;
    uint32_t path_count;
    bool joins_expiry; /* as some window does */
} Rewrite;

static bool drives_clock(const Plan *plan) {
    return plan->kind == PLAN_REORDER && plan->reorder.clock_scale != 0;
}

static bool is_same_relation(const Relation *a, const Relation *b) {
    bool are_paths = !a->arena && !b->arena && a->kind == RELATION_FILE && b->kind == RELATION_FILE;
    return a == b || (are_paths && strcmp(a->name, b->name) == 0);
}

/* Whether two drivers, or nodes beneath them, give the same rows because they read one source. */
static bool is_same_source(const Plan *a, const Plan *b) {
    if (a == b || a->kind != b->kind) return a == b;
    if (a->kind == PLAN_SCAN) return is_same_relation(a->scan.relation, b->scan.relation);
    bool is_same = a->kind == PLAN_REORDER && a->reorder.column == b->reorder.column;
    if (a->kind == PLAN_WATERMARK)
        is_same = a->watermark.column == b->watermark.column &&
                  a->watermark.lag == b->watermark.lag &&
                  a->watermark.drops_late == b->watermark.drops_late;
    return is_same && is_same_source(plan_input(a), plan_input(b));
}

static const Replacement *find_replacement(const Rewrite *rewrite, const Plan *plan) {
    for (const Replacement *item = rewrite->items; item < rewrite->items + rewrite->count; item++)
        if (is_same_source(item->before, plan)) return item;
    return NULL;
}

static Status add_replacement(Rewrite *rewrite, Replacement item) {
    rewrite->items =
        arena_extend(rewrite->planner->arena, rewrite->items, rewrite->count, sizeof item);
    if (!rewrite->items) return fail_memory(rewrite->planner->error);
    rewrite->items[rewrite->count++] = item;
    return STATUS_OK;
}

static Status find_drivers(Rewrite *rewrite, const Plan *plan) {
    rewrite->joins_expiry |= plan->kind == PLAN_RETAIN && plan->retain->joins_expiry;
    if (drives_clock(plan)) {
        rewrite->path_count++;
        return find_replacement(rewrite, plan)
                   ? STATUS_OK
                   : add_replacement(rewrite, (Replacement){.before = plan});
    }
    for (uint32_t index = 0; index < plan->input_count; index++)
        TRY(find_drivers(rewrite, plan->inputs[index]));
    return STATUS_OK;
}

/* ---- Merging and parting ---- */

static Status source_number(Planner *planner, uint32_t number, const Expr **out) {
    return expr_constant(&planner->exprs, type_of(TYPE_BIGINT), value_integer(number), out);
}

/* One source's rows with their time, its number, and the columns of all the sources. */
static Status widen(const Rewrite *rewrite, uint32_t number, const Plan **out) {
    Planner *planner = rewrite->planner;
    const Plan *driver = rewrite->items[number].before;
    size_t room = FIRST_OWN_COLUMN;
    for (uint32_t index = 0; index < rewrite->count; index++)
        room += rewrite->items[index].before->schema.count;
    const Expr **values = arena_allocate(planner->arena, room, sizeof(Expr *));
    const char **names = arena_allocate(planner->arena, room, sizeof(char *));
    if (!values || !names) return fail_memory(planner->error);
    names[TIME_COLUMN] = plan_name(driver, driver->reorder.column);
    names[SOURCE_COLUMN] = "source";
    TRY(plan_column(planner, driver, driver->reorder.column, &values[TIME_COLUMN]));
    TRY(source_number(planner, number, &values[SOURCE_COLUMN]));

    uint32_t count = FIRST_OWN_COLUMN;
    for (uint32_t index = 0; index < rewrite->count; index++) {
        const Plan *source = rewrite->items[index].before;
        for (uint32_t column = 0; column < source->schema.count; column++, count++) {
            names[count] = plan_name(source, column);
            TRY(index == number ? plan_column(planner, source, column, &values[count])
                                : expr_constant(&planner->exprs, plan_type(source, column),
                                                value_null(), &values[count]));
        }
    }
    return plan_project(planner, plan_input(driver), values, names, count, out);
}

/* The reverse, for the source whose columns begin at `first`. */
static Status narrow(Planner *planner, const Plan *merged, uint32_t number, uint32_t first,
                     Replacement *item) {
    const Plan *driver = item->before;
    uint32_t width = driver->schema.count;
    const Expr **values = arena_allocate(planner->arena, width, sizeof(Expr *));
    const char **names = arena_allocate(planner->arena, width, sizeof(char *));
    if (!values || !names) return fail_memory(planner->error);
    for (uint32_t column = 0; column < width; column++) {
        names[column] = plan_name(driver, column);
        TRY(plan_column(planner, merged,
                        column == driver->reorder.column ? TIME_COLUMN : first + column,
                        &values[column]));
    }
    const Expr *operands[2];
    const Expr *is_own;
    TRY(plan_column(planner, merged, SOURCE_COLUMN, &operands[0]));
    TRY(source_number(planner, number, &operands[1]));
    TRY(expr_call(&planner->exprs, "=", operands, LENGTH(operands), &is_own));
    TRY(plan_filter(planner, merged, is_own, &item->after));
    return plan_project(planner, item->after, values, names, width, &item->after);
}

static Status drive_for_all(const Rewrite *rewrite, ReorderPlan reorder, const Plan **plan) {
    Planner *planner = rewrite->planner;
    reorder.joins_expiry = rewrite->joins_expiry;
    reorder.stops_at_timers = true;
    TRY(plan_event_clock(planner, *plan, reorder, plan));
    return plan_share(planner, *plan, plan);
}

static Status require_one_type(const Plan *a, const Plan *b, Error *error) {
    Type types[] = {plan_type(a, a->reorder.column), plan_type(b, b->reorder.column)};
    if (type_equal(types[0], types[1])) return STATUS_OK;
    return fail(error, STATUS_TYPE_MISMATCH,
                "the windows of one query need event times of one type, not %s and %s",
                type_name(types[0]).text, type_name(types[1]).text);
}

static Status merge_sources(Rewrite *rewrite) {
    Planner *planner = rewrite->planner;
    const Plan *leader = rewrite->items[0].before;
    if (rewrite->count == 1) {
        rewrite->items[0].after = plan_input(leader);
        return drive_for_all(rewrite, leader->reorder, &rewrite->items[0].after);
    }
    const Plan **inputs = arena_allocate(planner->arena, rewrite->count, sizeof(Plan *));
    if (!inputs) return fail_memory(planner->error);
    for (uint32_t index = 0; index < rewrite->count; index++) {
        TRY(require_one_type(leader, rewrite->items[index].before, planner->error));
        TRY(widen(rewrite, index, &inputs[index]));
    }
    const Plan *merged;
    TRY(plan_union(planner, inputs, rewrite->count, &merged));
    TRY(drive_for_all(
        rewrite, (ReorderPlan){TIME_COLUMN, .clock_scale = leader->reorder.clock_scale}, &merged));
    for (uint32_t index = 0, first = FIRST_OWN_COLUMN; index < rewrite->count; index++) {
        TRY(narrow(planner, merged, index, first, &rewrite->items[index]));
        first += rewrite->items[index].before->schema.count;
    }
    return STATUS_OK;
}

/* ---- Rewriting ---- */

static Status replace_drivers(Rewrite *rewrite, const Plan *plan, const Plan **out) {
    Planner *planner = rewrite->planner;
    bool may_be_known = drives_clock(plan) || plan->kind == PLAN_SHARE;
    const Replacement *known = may_be_known ? find_replacement(rewrite, plan) : NULL;
    *out = known ? known->after : plan;
    if (known || plan->input_count == 0) return STATUS_OK;

    const Plan **inputs = arena_allocate(planner->arena, plan->input_count, sizeof(Plan *));
    if (!inputs) return fail_memory(planner->error);
    for (uint32_t index = 0; index < plan->input_count; index++)
        TRY(replace_drivers(rewrite, plan->inputs[index], &inputs[index]));
    Plan draft = *plan;
    draft.inputs = inputs;
    TRY(plan_derive(planner, &draft, out));
    return plan->kind == PLAN_SHARE ? add_replacement(rewrite, (Replacement){plan, *out})
                                    : STATUS_OK;
}

Status plan_one_clock(Planner *planner, const Plan **plan) {
    Rewrite rewrite = {.planner = planner};
    TRY(find_drivers(&rewrite, *plan));
    if (rewrite.path_count < 2) return STATUS_OK;
    TRY(merge_sources(&rewrite));
    return replace_drivers(&rewrite, *plan, plan);
}
