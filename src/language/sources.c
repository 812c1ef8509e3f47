#include "language/sources.h"

#include "language/sql/lower.h"
#include "plan/clock.h"
#include "plan/share.h"

/* ---- Opening ---- */

static const NamedInput *find_input(const Planner *planner, const char *name) {
    for (size_t index = 0; index < planner->input_count; index++)
        if (name_equal(planner->inputs[index].name, name)) return &planner->inputs[index];
    return NULL;
}

bool translation_knows(const Translation *translation, const char *name) {
    const Planner *planner = translation->planner;
    return catalog_find(planner->catalog, name) || find_input(planner, name);
}

static bool will_replay(const Planner *planner) {
    bool feeds_stream = false;
    for (size_t index = 0; index < planner->input_count; index++)
        feeds_stream |= !planner->inputs[index].is_used;
    return feeds_stream && planner->default_event_time;
}

/* While files are replayed, their time is the engine's clock, and streams need no other. */
Status translation_peek(Translation *translation, const Name *name, Scope *out) {
    Planner *planner = translation->planner;
    const Relation *relation = catalog_find(planner->catalog, name->text);
    if (!relation && find_input(planner, name->text)) {
        translation->sources->undeclared_input = find_input(planner, name->text);
        return fail(planner->error, STATUS_UNDEFINED_OBJECT, "input \"%s\" has no stream",
                    name->text);
    }
    DefaultEventTime *event_time = planner->default_event_time;
    if (relation && relation->kind == RELATION_STREAM && will_replay(planner)) {
        planner->expects_replay = true;
        planner->default_event_time = NULL;
    }
    SqlFrom from = {SQL_FROM_NAME, name->span, .name = *name};
    Status status = lower_from((Lowering){.planner = planner}, &from, out);
    planner->default_event_time = event_time;
    return status;
}

Status translation_open(Translation *translation, const Name *name, Scope *out) {
    Planner *planner = translation->planner;
    Sources *sources = translation->sources;
    TRY(translation_peek(translation, name, out));
    for (OpenSource *source = sources->items; source < sources->items + sources->count; source++) {
        if (!name_equal(source->name, name->text)) continue;
        source->use_count++;
        if (source->is_prepared) out->plan = source->scope.plan;
        return STATUS_OK;
    }
    sources->items =
        arena_extend(planner->arena, sources->items, sources->count, sizeof(OpenSource));
    if (!sources->items) return fail_memory(planner->error);
    sources->items[sources->count++] = (OpenSource){name->text, *out, .use_count = 1};
    return STATUS_OK;
}

Status sources_declare_input(Translation *translation, Command *out) {
    Planner *planner = translation->planner;
    const NamedInput *input = translation->sources->undeclared_input;
    FileColumns columns;
    TRY(file_infer_columns(planner->files, &(FileOptions){.path = input->path}, planner->arena,
                           &columns, planner->error));
    out->kind = COMMAND_CREATE;
    return translation_declare(translation, RELATION_STREAM, &(Name){.text = input->name},
                               columns.schema, (ColumnList){0}, &out->relation);
}

/* ---- One order of time ---- */

static bool is_timed(const OpenSource *source) { return find_event_time(source->scope.plan) >= 0; }

/* An integer time is in milliseconds. */
static Status drive_clock(Planner *planner, bool stops_at_timers, const Plan **plan) {
    uint32_t column = (uint32_t)find_event_time(*plan);
    int64_t scale = type_is_integer(plan_type(*plan, column)) ? US_PER_MILLISECOND : 1;
    return plan_event_clock(planner, *plan, (ReorderPlan){column, scale, stops_at_timers}, plan);
}

enum { TIME_COLUMN, SOURCE_COLUMN, FIRST_OWN_COLUMN };

static Status source_number(Planner *planner, uint32_t number, const Expr **out) {
    return expr_constant(&planner->exprs, type_of(TYPE_BIGINT), value_integer(number), out);
}

/* One source's rows with their time, its number, and the columns of all the timed sources. */
static Status widen(Planner *planner, const Sources *sources, uint32_t number, const Plan **out) {
    const Plan *own = sources->items[number].scope.plan;
    size_t room = FIRST_OWN_COLUMN;
    for (uint32_t index = 0; index < sources->count; index++)
        room += sources->items[index].scope.count;
    const Expr **values = arena_allocate(planner->arena, room, sizeof(Expr *));
    const char **names = arena_allocate(planner->arena, room, sizeof(char *));
    if (!values || !names) return fail_memory(planner->error);
    names[TIME_COLUMN] = "time";
    names[SOURCE_COLUMN] = "source";
    TRY(plan_column(planner, own, (uint32_t)find_event_time(own), &values[TIME_COLUMN]));
    TRY(source_number(planner, number, &values[SOURCE_COLUMN]));

    uint32_t count = FIRST_OWN_COLUMN;
    for (uint32_t index = 0; index < sources->count; index++) {
        const Scope *scope = &sources->items[index].scope;
        if (!is_timed(&sources->items[index])) continue;
        for (uint32_t column = 0; column < scope->count; column++, count++) {
            names[count] = plan_name(scope->plan, column);
            TRY(index == number ? plan_column(planner, own, column, &values[count])
                                : expr_constant(&planner->exprs, plan_type(scope->plan, column),
                                                value_null(), &values[count]));
        }
    }
    return plan_project(planner, own, values, names, count, out);
}

/* The reverse, for the source whose columns begin at `first`. */
static Status narrow(Planner *planner, const Plan *merged, uint32_t number, uint32_t first,
                     Scope *scope) {
    const Expr *operands[2];
    const Expr *is_own;
    uint32_t *columns = arena_allocate(planner->arena, scope->count, sizeof *columns);
    if (!columns) return fail_memory(planner->error);
    for (uint32_t column = 0; column < scope->count; column++)
        columns[column] = first + column;
    TRY(plan_column(planner, merged, SOURCE_COLUMN, &operands[0]));
    TRY(source_number(planner, number, &operands[1]));
    TRY(expr_call(&planner->exprs, "=", operands, LENGTH(operands), &is_own));
    TRY(plan_filter(planner, merged, is_own, &scope->plan));
    return plan_pick(planner, scope->plan, (ColumnList){columns, scope->count}, &scope->plan);
}

static Status merge_timed(Planner *planner, Sources *sources) {
    const Plan **inputs = arena_allocate(planner->arena, sources->count, sizeof(Plan *));
    if (!inputs) return fail_memory(planner->error);
    uint32_t count = 0;
    for (uint32_t index = 0; index < sources->count; index++)
        if (is_timed(&sources->items[index])) TRY(widen(planner, sources, index, &inputs[count++]));
    const Plan *merged;
    TRY(plan_union(planner, inputs, count, &merged));
    if (find_event_time(merged) != TIME_COLUMN)
        return fail(planner->error, STATUS_TYPE_MISMATCH,
                    "the event times of this query's sources must have one type");
    TRY(drive_clock(planner, true, &merged));
    TRY(plan_share(planner, merged, &merged));
    for (uint32_t index = 0, first = FIRST_OWN_COLUMN; index < sources->count; index++) {
        OpenSource *source = &sources->items[index];
        if (!is_timed(source)) continue;
        TRY(narrow(planner, merged, index, first, &source->scope));
        source->is_prepared = true;
        first += source->scope.count;
    }
    return STATUS_OK;
}

static bool has_junction(const Plan *plan) {
    return plan->input_count > 1 || (plan->input_count == 1 && has_junction(plan_input(plan)));
}

static bool is_table(const Planner *planner, const OpenSource *source) {
    const Relation *relation = catalog_find(planner->catalog, source->name);
    return relation && relation->kind == RELATION_TABLE;
}

Status sources_prepare(Planner *planner, Sources *sources, const Plan *plan, bool has_timers) {
    uint32_t timed_count = 0;
    for (uint32_t index = 0; index < sources->count && has_timers; index++)
        timed_count += is_timed(&sources->items[index]);
    if (timed_count > 1) TRY(merge_timed(planner, sources));
    for (OpenSource *source = sources->items; source < sources->items + sources->count; source++) {
        if (source->is_prepared) continue;
        const Plan **own = &source->scope.plan;
        source->is_prepared = timed_count == 1 && is_timed(source);
        if (source->is_prepared) TRY(drive_clock(planner, has_junction(plan), own));
        /* Each scan of a file would read it through by itself. */
        source->is_prepared |=
            (*own)->is_finite && source->use_count > 1 && !is_table(planner, source);
        if (source->is_prepared && source->use_count > 1) TRY(plan_share(planner, *own, own));
    }
    return STATUS_OK;
}

bool sources_are_prepared(const Sources *sources) {
    for (uint32_t index = 0; index < sources->count; index++)
        if (sources->items[index].is_prepared) return true;
    return false;
}
