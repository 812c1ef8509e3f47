/* `output ... every`, as a rate node. What it gives depends on the kind of query:
 *
 *                 a row for each event     fully aggregated       grouped
 *   no keyword    all rows                 all rows, repeated     all rows
 *   all           all rows                 all rows, repeated     net change, repeated
 *   last          last of each sign        net change, repeated   net change
 *   first         first tick               first tick             first tick, by group
 *   snapshot      snapshot of the events   last row, repeated     snapshot of the groups
 */
#include "language/esper/select.h"
#include "plan/rate.h"

static bool is_total(const EplSelect *select) {
    return select->reports_groups && select->query->group_by.count == 0;
}

static RateKind choose_kind(const EplSelect *select) {
    switch (select->query->output.kind) {
    case EPL_OUTPUT_ALL: return select->reports_groups && !is_total(select) ? RATE_NET : RATE_ALL;
    case EPL_OUTPUT_LAST: return select->reports_groups ? RATE_NET : RATE_LAST_BY_SIGN;
    case EPL_OUTPUT_FIRST: return RATE_FIRST_TICK;
    case EPL_OUTPUT_SNAPSHOT: return is_total(select) ? RATE_LAST : RATE_SNAPSHOT;
    default: return RATE_ALL;
    }
}

EplHolding epl_holding(const EplSelect *select) {
    EplOutputKind kind = select->query->output.kind;
    if (kind == EPL_OUTPUT_NONE) return EPL_HOLDS_NOTHING;
    if (kind == EPL_OUTPUT_SNAPSHOT)
        return select->reports_groups ? EPL_HOLDS_GROUPS : EPL_HOLDS_EVENTS;
    return choose_kind(select) == RATE_NET ? EPL_HOLDS_GROUPS : EPL_HOLDS_ROWS;
}

bool epl_repeats_rows(const EplSelect *select) {
    return is_total(select) && epl_holding(select) == EPL_HOLDS_ROWS &&
           choose_kind(select) == RATE_ALL;
}

static bool mutes_groups(const EplQuery *query) {
    return query->output.kind == EPL_OUTPUT_FIRST && query->group_by.count > 0;
}

/* A period of time needs only the first change, and the node's own rows show that unless they have
 * been thinned. */
static bool needs_pulses(const EplSelect *select) {
    const EplQuery *query = select->query;
    if (query->output.kind == EPL_OUTPUT_NONE || mutes_groups(query)) return false;
    if (query->output.event_count > 0) return true;
    if (query->output.kind == EPL_OUTPUT_FIRST) return false; /* hidden rows start no period */
    if (select->rows.lowering->follows_tables) return true;
    return epl_holding(select) == EPL_HOLDS_ROWS && !epl_repeats_rows(select) &&
           (query->having || query->selector == EPL_RSTREAM);
}

Status epl_take_pulses(EplSelect *select) {
    EplRows *rows = &select->rows;
    if (!needs_pulses(select)) return STATUS_OK;
    TRY(epl_share(rows));
    select->pulses = rows->scope.plan;
    if (!rows->is_event || select->query->output.event_count == 0) return STATUS_OK;
    return plan_filter(rows->planner, select->pulses, rows->is_event, &select->pulses);
}

static RatePlan choose_rate(const EplSelect *select, ColumnList keys) {
    const EplOutput *output = &select->query->output;
    RatePlan rate = {
        .kind = choose_kind(select),
        .period = output->event_count > 0 ? PERIOD_OF_EITHER_SIGN : PERIOD_OF_TIME,
        .count = (uint64_t)output->event_count,
        .length = output->period_us,
        .start = START_AT_FIRST_PULSE,
    };
    /* A join takes in what its windows' timers did only once all timers of the instant have fired.
     */
    rate.ends_before_timers = select->query->source_count > 1;
    rate.waits_for_row = rate.kind == RATE_FIRST_TICK;
    if (mutes_groups(select->query)) {
        rate.partition = keys;
        rate.start = START_AT_PASSED_ROW;
        if (output->event_count > 0) rate.period = PERIOD_OF_TICKS;
    }
    if (rate.kind == RATE_NET || rate.kind == RATE_LAST_BY_SIGN) rate.groups = keys;
    rate.repeats = is_total(select) ? rate.kind != RATE_FIRST_TICK
                                    : rate.kind == RATE_NET && output->kind == EPL_OUTPUT_ALL;
    return rate;
}

/* Without a window there are no events to show. */
static Status pick_held_events(const EplSelect *select, const Plan **plan) {
    Planner *planner = select->rows.planner;
    ColumnList columns;
    TRY(first_columns(planner, select->event_width, &columns));
    TRY(plan_pick(planner, *plan, columns, plan));
    if (select->rows.has_window) return STATUS_OK;
    const Expr *never;
    TRY(expr_constant(&planner->exprs, type_of(TYPE_BOOLEAN), value_boolean(false), &never));
    return plan_filter(planner, *plan, never, plan);
}

Status epl_limit_rate(const EplSelect *select, ColumnList keys, const Plan **plan) {
    Planner *planner = select->rows.planner;
    bool holds_events = epl_holding(select) == EPL_HOLDS_EVENTS;
    if (holds_events) TRY(pick_held_events(select, plan));
    Status status = plan_rate(planner, *plan, select->pulses, choose_rate(select, keys), plan);
    TRY(error_locate(planner->error, select->query->output.span, status));
    if (!holds_events) return STATUS_OK;
    WithinTickPlan as_in_window = {.order = select->rows.order, .range = {0, ALL_ROWS}};
    return plan_within_tick(planner, *plan, as_in_window, plan);
}
