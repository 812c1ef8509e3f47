/* The two forms of a table in a cycle (lower.h), and the pulses that lead from one to the other. */
#include "language/streamcruncher/lower.h"
#include "plan/rate.h"
#include "plan/retain.h"
#include "plan/share.h"

static bool follows_cycles(const Plan *plan) {
    bool follows = plan->kind == PLAN_RETAIN || plan->kind == PLAN_RATE;
    for (uint32_t index = 0; !follows && index < plan->input_count; index++)
        follows = follows_cycles(plan->inputs[index]);
    return follows;
}

bool rql_is_per_cycle(const Plan *plan) { return !plan->is_changelog && follows_cycles(plan); }

const Plan *rql_pulses(RqlLowering *self) {
    self->needs_shares = true;
    return self->pulses;
}

Status rql_make_per_cycle(RqlLowering *self, const Plan **plan) {
    if (rql_is_per_cycle(*plan)) return STATUS_OK;
    RatePlan snapshot = {RATE_SNAPSHOT, PERIOD_OF_TICKS, .count = 1};
    return plan_rate(self->planner, *plan, rql_pulses(self), snapshot, plan);
}

Status rql_make_standing(RqlLowering *self, const Plan **plan) {
    if (!rql_is_per_cycle(*plan)) return STATUS_OK;
    KeepRule rule = {.kind = KEEP_UNTIL_PULSE};
    return plan_retain(self->planner, *plan, rql_pulses(self),
                       (RetainPlan){.rules = &rule, .rule_count = 1}, plan);
}

/* It goes beneath the projection of the aggregates, which then need not give their old rows. */
Status rql_take_changes(Planner *planner, bool takes_dead, const Plan **plan) {
    Plan draft = **plan;
    if (draft.kind == PLAN_AGGREGATE && !takes_dead) {
        draft.aggregate.options.omits_old_rows = true;
        return plan_derive(planner, &draft, plan);
    }
    if (draft.kind != PLAN_PROJECT) return plan_emit(planner, *plan, takes_dead, plan);
    const Plan *input = plan_input(*plan);
    TRY(rql_take_changes(planner, takes_dead, &input));
    return plan_derive_over(planner, input, draft, plan);
}

Status rql_share(RqlLowering *self, const Plan **plan) {
    return self->shares ? plan_share(self->planner, *plan, plan) : STATUS_OK;
}

Status rql_unite_pulses(RqlLowering *self, const Plan *const *plans, uint32_t count,
                        const Plan **out) {
    Planner *planner = self->planner;
    const Plan **bare = arena_allocate(planner->arena, count, sizeof(Plan *));
    if (!bare) return fail_memory(planner->error);
    for (uint32_t index = 0; index < count; index++)
        TRY(plan_pick(planner, plans[index], (ColumnList){0}, &bare[index]));
    *out = bare[0];
    if (count == 1) return STATUS_OK;
    TRY(plan_union(planner, bare, count, out));
    return rql_share(self, out);
}
