/* A table, a view or a file that is read without a partition. */
#include <inttypes.h>

#include "base/hash.h"
#include "language/streamcruncher/lower.h"
#include "plan/cache.h"
#include "plan/live.h"
#include "plan/rate.h"
#include "value/calendar.h"

#define CACHE_LIFE_US US_PER_HOUR

/* The table's rows as they first stand, and then its changes, held back until each refresh. */
static Status cache_scan(Planner *planner, const Plan **scan) {
    Plan first_rows = **scan;
    Plan changes = **scan;
    first_rows.scan.is_live = false;
    changes.scan.skips_first_rows = true;
    const Plan *parts[2];
    RatePlan refresh = {RATE_ALL, PERIOD_OF_TIME, .length = CACHE_LIFE_US, .start = START_AT_JOB};
    TRY(plan_derive(planner, &first_rows, &parts[0]));
    TRY(plan_derive(planner, &changes, &parts[1]));
    TRY(plan_rate(planner, parts[1], NULL, refresh, &parts[1]));
    return plan_union(planner, parts, LENGTH(parts), scan);
}

static Status cache_tables(Planner *planner, const Plan **plan) {
    Plan draft = **plan;
    if (draft.is_stored) return STATUS_OK;
    if (draft.kind == PLAN_SCAN)
        return is_system_name(draft.scan.relation->name) ? STATUS_OK : cache_scan(planner, plan);
    const Plan **inputs =
        arena_copy(planner->arena, draft.inputs, draft.input_count, sizeof(Plan *));
    if (!inputs) return fail_memory(planner->error);
    draft.inputs = inputs;
    for (uint32_t index = 0; index < draft.input_count; index++)
        TRY(cache_tables(planner, &inputs[index]));
    return plan_derive(planner, &draft, plan);
}

static Status prepare_cache(RqlLowering *self, const Name *name, const Plan *rows) {
    Command *command = &self->new_cache;
    *command =
        (Command){COMMAND_MATERIALIZE,      name->span,        rows, .writing = WRITE_REPLACE,
                  .creates_relation = true, .name = name->text};
    TRY(translation_declare(self->translation, RELATION_TABLE, name, rows->schema, (ColumnList){0},
                            &command->relation));
    command->relation->table.is_view = true;
    return STATUS_OK;
}

/* All queries with the same subquery read one copy of the table, and so share its reloads. */
static Status read_through_cache(RqlLowering *self, const Name *table, const Plan **rows) {
    Planner *planner = self->planner;
    uint64_t digest = hash_bytes(hash_bytes(0, self->cached_text), bytes_of(table->text));
    Name name = {arena_format(planner->arena, CACHE_PREFIX "%016" PRIx64, digest), table->span};
    if (!name.text) return fail_memory(planner->error);
    if (!catalog_find(planner->catalog, name.text)) {
        TRY(cache_tables(planner, rows));
        return self->translation->is_explained ? STATUS_OK : prepare_cache(self, &name, *rows);
    }
    Scope cache;
    TRY(translation_open(self->translation, &name, &cache));
    return plan_follow_tables(planner, cache.plan, rows);
}

Status rql_lower_table(RqlLowering *self, const Name *name, Scope *out) {
    Planner *planner = self->planner;
    TRY(translation_open(self->translation, name, out));
    if (!out->plan->is_stored) {
        Status status =
            fail_at(planner->error, name->span, STATUS_INVALID,
                    "\"%s\" is a stream, which can be read only through a partition", name->text);
        if (!self->in_prefilter)
            error_hint(planner->error, "Write %s (partition store latest 1) as an alias.",
                       name->text);
        return status;
    }
    if (!self->is_endless) return STATUS_OK;
    TRY(plan_follow_tables(planner, out->plan, &out->plan));
    bool is_cached = self->in_prefilter && !out->plan->is_stored;
    return is_cached ? read_through_cache(self, name, &out->plan) : STATUS_OK;
}
