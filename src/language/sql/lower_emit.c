/* EMIT: which changes of a result leave, and when. */
#include "language/sql/lower.h"
#include "plan/live.h"
#include "plan/rate.h"
#include "plan/within_tick.h"

static Status bind_period(Planner *planner, const SqlQuery *query, Scope *scope, RatePlan *rate) {
    rate->count = (uint64_t)query->emit_every.rows;
    rate->period = query->emit == SQL_EMIT_SNAPSHOT ? PERIOD_OF_TICKS : PERIOD_OF_ROWS;
    if (!query->emit_every.length) return STATUS_OK;
    rate->period = PERIOD_OF_TIME;
    rate->start = query->emit == SQL_EMIT_FIRST ? START_AT_PASSED_ROW : START_AT_EPOCH;
    return bind_clock_length(planner, query->emit_every.length, "EVERY", &scope->plan,
                             &rate->length);
}

static Status require_changelog(const Plan *plan, Error *error) {
    if (plan->is_changelog) return STATUS_OK;
    Status status =
        fail(error, STATUS_INVALID, "EMIT SNAPSHOT needs a result from which rows can leave");
    error_hint(error, "Give the source a window, such as [ROWS 100], or use GROUP BY.");
    return status;
}

static Status lower_rate(Planner *planner, const SqlQuery *query, Scope *scope) {
    static const RateKind kinds[] = {
        [SQL_EMIT_ALL] = RATE_ALL,
        [SQL_EMIT_FIRST] = RATE_FIRST,
        [SQL_EMIT_LAST] = RATE_LAST,
    };
    RatePlan rate = {.kind = kinds[query->emit]};
    if (rate.kind == RATE_FIRST || rate.kind == RATE_LAST)
        TRY(plan_emit(planner, scope->plan, false, &scope->plan));
    TRY(bind_period(planner, query, scope, &rate));
    /* Keys that share their periods need no state between them. */
    bool shares_periods = rate.kind == RATE_LAST && rate.period == PERIOD_OF_TIME;
    TRY(bind_columns(planner, query->emit_by, "EMIT BY", scope,
                     shares_periods ? &rate.groups : &rate.partition));
    TRY(plan_rate(planner, scope->plan, NULL, rate, &scope->plan));
    return scope_trim(planner, scope);
}

Status lower_snapshot(Planner *planner, const SqlQuery *query, SortOrder order, RowRange range,
                      Scope *scope) {
    const Plan **plan = &scope->plan;
    RatePlan rate = {.kind = RATE_SNAPSHOT};
    if ((*plan)->is_finite) TRY(plan_follow_tables(planner, *plan, plan));
    TRY(error_locate(planner->error, query->emit_span, require_changelog(*plan, planner->error)));
    TRY(error_locate(planner->error, query->emit_span, bind_period(planner, query, scope, &rate)));
    TRY(plan_rate(planner, *plan, NULL, rate, plan));
    return plan_within_tick(planner, *plan, (WithinTickPlan){.order = order, .range = range}, plan);
}

Status keep_final_rows(Planner *planner, const Plan **plan) {
    if (!(*plan)->is_changelog || !(*plan)->is_finite) return STATUS_OK;
    return plan_rate(planner, *plan, NULL, (RatePlan){RATE_SNAPSHOT, .period = PERIOD_OF_INPUT},
                     plan);
}

Status lower_emit(Planner *planner, const SqlQuery *query, Scope *scope) {
    switch (query->emit) {
    case SQL_EMIT_UNSTATED:
    case SQL_EMIT_CHANGES:
    case SQL_EMIT_SNAPSHOT:
    case SQL_EMIT_FINAL: return STATUS_OK;
    case SQL_EMIT_INSERTS:
    case SQL_EMIT_DELETES:
        return plan_emit(planner, scope->plan, query->emit == SQL_EMIT_DELETES, &scope->plan);
    default:
        return error_locate(planner->error, query->emit_span, lower_rate(planner, query, scope));
    }
}
