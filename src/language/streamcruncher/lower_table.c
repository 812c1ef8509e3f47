/* A table, a view or a file that is read without a partition. */
#include "language/streamcruncher/lower.h"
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
    return self->in_prefilter ? cache_tables(planner, &out->plan) : STATUS_OK;
}
