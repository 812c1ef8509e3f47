/* Output rates: a node that cuts its input into periods, and gives some rows of each.
 *
 *   each group's latest row, every 5 s       RATE_LAST by `groups`, PERIOD_OF_TIME
 *   each group's change, as a changelog      RATE_NET by `groups`
 *   a row, and then 5 s of silence, by key   RATE_FIRST, START_AT_PASSED_ROW, the key as
 * `partition` all groups as they stand                 RATE_SNAPSHOT over an aggregate's
 * REPORT_CHANGES each group's latest row, changed or not  RATE_LAST by `groups`, `repeats` a
 * window's rows, with present totals     RATE_SNAPSHOT over the window, and above it REPORT_TOTALS
 * with `restarts_each_tick` a whole result after each event          RATE_SNAPSHOT, PERIOD_OF_TICKS
 * 1, the events as pulses
 *
 * Periods are started and counted by pulses, which are the rows of a second input, or else the
 * node's own. So rows that must count but not show are filtered out of the first input only, above
 * a plan_share(). What a period gives leaves in the tick that ends it, in order of arrival. The end
 * of the input ends no period but PERIOD_OF_INPUT. */
#pragma once

#include "plan/planner.h"

typedef enum {
    RATE_ALL,          /* every row, at the period's end */
    RATE_FIRST,        /* the first row, at once */
    RATE_FIRST_TICK,   /* the same, and the rows that share its tick */
    RATE_LAST,         /* each group's last row, of either sign, in the place of its first */
    RATE_LAST_BY_SIGN, /* each group's last insertion, and its last retraction */
    RATE_NET, /* each group's first row if that retracts, and its last row if that inserts */
    /* The rows that are present, as events. A retraction removes the earliest equal row. */
    RATE_SNAPSHOT,
} RateKind;

typedef enum {
    PERIOD_OF_TIME,
    PERIOD_OF_ROWS,  /* pulses of either sign; it ends with the last of them, even in mid-tick */
    PERIOD_OF_TICKS, /* ticks that have a pulse; it ends with the last of them */
    /* It ends with the tick in which either the insertions or the retractions reach `count`. */
    PERIOD_OF_EITHER_SIGN,
    PERIOD_OF_INPUT, /* there is only one, which ends with the input */
} PeriodKind;

/* Periods of time follow one another from this instant on. */
typedef enum {
    START_AT_EPOCH,
    START_AT_JOB,         /* the first reading of the clock that it hears */
    START_AT_FIRST_PULSE, /* of each partition, which is then kept for the job's TTL */
    START_AT_PASSED_ROW,  /* for the two kinds of first: each row that passes starts a period */
} PeriodStart;

typedef struct RatePlan {
    RateKind kind;
    PeriodKind period;
    uint64_t count; /* at least 1 */
    int64_t length; /* positive, in the units of the clock */
    PeriodStart start;
    /* Rows that a timer makes at a period's very end belong to the next, as events always do. It is
     * implied by START_AT_PASSED_ROW. */
    bool ends_before_timers;
    /* For the two kinds of first: a period ignores the pulses of ticks before its row passes. */
    bool waits_for_row;

    ColumnList partition;       /* each key has periods of its own */
    ColumnList pulse_partition; /* the same key among the pulses' columns, stored alike */
    ColumnList groups;          /* within a partition; for RATE_LAST, RATE_LAST_BY_SIGN, RATE_NET */
    /* For those three and RATE_ALL: a group that had no row in the period gives its last insertion
     * again, after a retraction of it if the input is a changelog. Groups are kept for the job's
     * TTL. */
    bool repeats;
} RatePlan;

/* `pulses` may be NULL. */
MUST_USE Status plan_rate(Planner *planner, const Plan *input, const Plan *pulses, RatePlan rate,
                          const Plan **out);

static inline bool rate_passes_at_once(const RatePlan *rate) {
    return rate->kind == RATE_FIRST || rate->kind == RATE_FIRST_TICK;
}
