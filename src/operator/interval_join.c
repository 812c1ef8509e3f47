/* A join within a bound on time. A pair is emitted when its second row arrives. A row is kept until
 * the other side's watermark has passed its last chance of a partner, and is then padded if it
 * never had one. With no times, that is when the other side ends.
 *
 * Each side's watermark is passed on no further than its oldest row. */
#include "operator/join.h"
#include "operator/operators.h"

enum { PREFETCH_ROWS = 12 };

typedef struct {
    Join join;
    int64_t lifetimes[SIDE_COUNT]; /* from a row's time to the watermark at which it expires */
} IntervalJoin;

static Candidates candidates_for(const Join *self, const Arrival *arrival) {
    const JoinPlan *plan = join_plan(self);
    Candidates candidates = all_candidates(arrival->bucket, !arrival->side);
    if (!plan->has_times) return candidates;
    bool is_left = arrival->side == LEFT;
    candidates.earliest = is_left ? saturating_add(arrival->time, plan->least_gap)
                                  : saturating_subtract(arrival->time, plan->greatest_gap);
    candidates.latest = is_left ? saturating_add(arrival->time, plan->greatest_gap)
                                : saturating_subtract(arrival->time, plan->least_gap);
    return candidates;
}

/* The greatest watermark at which a side may still give a row with this time. For an event time
 * that is the time itself, but a window's bound is complete only when the window closes. */
static int64_t last_open_watermark(const Join *self, int side, int64_t time) {
    TimeRole role = join_time_role(self, side);
    return role.is_event_time ? time : saturating_add(time, role.closing_delay - 1);
}

/* The other side's watermark at which a row with this time expires. */
static int64_t expiry(const Join *self, int side, int64_t time) {
    int64_t lifetime = ((const IntervalJoin *)self)->lifetimes[side];
    return lifetime == INT64_MAX ? INT64_MAX : saturating_add(time, lifetime);
}

static Status take_row(Join *self, const Arrival *arrival, Step *step) {
    int side = arrival->side;
    bool is_kept = join_may_keep(self, arrival) &&
                   join_watermark(self, !side) < expiry(self, side, arrival->time);
    StoredRow *stored = NULL;
    const Value *row;
    if (is_kept) {
        TRY(join_store(self, arrival, &stored, step));
        row = stored->values;
    } else {
        TRY(arrival_values(arrival, &row, step));
    }

    Partners partners = {0};
    Candidates candidates = candidates_for(self, arrival);
    if (arrival->can_match) TRY(join_find_partners(self, side, row, &candidates, &partners, step));
    if (stored) stored->match_count = partners.count > 0;
    if (!stored && partners.count == 0) return join_pad(self, side, row, false, step);
    return join_emit_pairs(self, side, row, partners, false, step);
}

static int64_t next_expiry(const Join *self, int side) {
    const Timeline *timeline = &self->timelines[side];
    return timeline_is_empty(timeline) ? INT64_MAX
                                       : expiry(self, side, timeline_least_key(timeline));
}

/* Removing a row writes to these, which have left the cache too. */
static void prefetch_neighbours(const StoredRow *row) {
    if (!row) return;
    prefetch(row->next);
    prefetch(row->bucket->first);
}

static Status expire(Join *self, int side, Tick cause, Step *step) {
    Timeline *timeline = &self->timelines[side];
    int64_t watermark = join_watermark(self, !side);
    while (!timeline_is_empty(timeline) && next_expiry(self, side) <= watermark) {
        int64_t instant = timeline_least_key(timeline);
        if (join_plan(self)->preserves[side]) pairs_begin_instant(&self->pairs, cause, step);
        while (!timeline_is_empty(timeline) && timeline_least_key(timeline) == instant) {
            StoredRow *row = timeline_pop(timeline).item;
            prefetch_neighbours(timeline_upcoming(timeline, PREFETCH_ROWS));
            if (row->match_count == 0) TRY(join_pad(self, side, row->values, false, step));
            row_store_remove(&self->store, side, row);
        }
    }
    return STATUS_OK;
}

static Status advance(Join *self, Tick cause, Step *step) {
    for (int side = LEFT; side < SIDE_COUNT; side++)
        TRY(expire(self, side, cause, step));
    for (int side = LEFT; side < SIDE_COUNT && join_plan(self)->has_times; side++) {
        int64_t watermark = join_watermark(self, side);
        if (!timeline_is_empty(&self->timelines[side]))
            watermark =
                min_i64(watermark, last_open_watermark(self, side,
                                                       timeline_least_key(&self->timelines[side])));
        TRY(join_pass_watermark(self, side, watermark, join_side_is_idle(self, side), cause, step));
    }
    return STATUS_OK;
}

static int64_t next_due(Operator *base, bool on_clock) {
    Join *self = (Join *)base;
    return join_next_due(self, on_clock,
                         min_i64(next_expiry(self, LEFT), next_expiry(self, RIGHT)));
}

static Status interval_init(Operator *base, Error *error) {
    static const JoinKind kind = {take_row, advance, .orders_rows_by_time = true};
    IntervalJoin *self = (IntervalJoin *)base;
    const JoinPlan *plan = &base->plan->join;
    const int64_t reaches[SIDE_COUNT] = {plan->greatest_gap,
                                         saturating_subtract(0, plan->least_gap)};
    for (int side = LEFT; side < SIDE_COUNT; side++)
        self->lifetimes[side] =
            plan->has_times
                ? saturating_add(last_open_watermark(&self->join, !side, reaches[side]), 1)
                : INT64_MAX;
    return join_init(base, &kind, error);
}

const OperatorClass interval_join_class = {
    .size_bytes = sizeof(IntervalJoin),
    .init = interval_init,
    .push = join_push,
    .next_due = next_due,
    .save = join_save,
    .restore = join_restore,
    .release = join_release,
    .count_held = join_count_held,
};
