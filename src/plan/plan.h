/* The logical plan: a tree with one node for each operator that will run. It is read-only once
 * built, and knows no language. This query
 *
 *   SELECT window_start, symbol, MAX(price)
 *   FROM TUMBLE(trades, ts, INTERVAL '1' MINUTE) WHERE volume > 100 GROUP BY 1, 2
 *
 * is described step by step as on the left. The builder (builder.h) moves filters down and joins
 * an aggregate to its window, and pruning (prune.h) then drops the columns that nothing uses.
 *
 *   project                              project window_start, symbol, MAX(price)
 *   aggregate                            aggregate by symbol, in slices of ts
 *   filter                               project symbol, price, ts
 *   window                               filter
 *   watermark                            watermark
 *   scan                                 scan of four columns
 *
 * Only filters and projections evaluate expressions. Other nodes name columns of their input. */
#pragma once

#include "aggregate/call.h"
#include "plan/relation.h"
#include "plan/window_shape.h"

typedef struct Plan Plan;

typedef enum {
    PLAN_SCAN,
    PLAN_FILTER,
    PLAN_PROJECT,
    PLAN_UNION,
    PLAN_WATERMARK,
    PLAN_REORDER,
    PLAN_WINDOW,
    PLAN_AGGREGATE,
    PLAN_DISTINCT,
    PLAN_SORT,
    PLAN_TOP_N,
    PLAN_LIMIT,
    PLAN_EMIT,
} PlanKind;

/* What a column has to do with time. */
typedef struct {
    Lane lane;          /* whose watermark it follows, if any */
    int64_t lag;        /* of that watermark */
    bool is_event_time; /* the watermark is a promise about this very column */
    /* A window's bound: no more rows come with the value v once the watermark has reached
     * v + closing_delay. With no lane, that is when the input ends. */
    bool closes;
    int64_t closing_delay;
} TimeRole;

typedef struct {
    const uint32_t *columns;
    uint32_t count;
} ColumnList;

typedef struct {
    uint32_t column;
    bool descending;
    bool nulls_first;
} SortKey;

typedef struct {
    const SortKey *keys;
    uint32_t count;
} SortOrder;

/* The rows after the first `offset`, and at most `count` of them. */
typedef struct {
    uint64_t offset;
    uint64_t count;
} RowRange;

#define ALL_ROWS UINT64_MAX

typedef struct {
    const Relation *relation;
    ColumnList fields;
    bool will_end; /* the query says so, though the source is a pipe or a stream */
} ScanPlan;

typedef struct {
    const Expr *const *values;
    const char *const *names;
    uint32_t count;
    bool defers_decoding; /* a column that is only passed on may stay undecoded */
} ProjectPlan;

typedef struct {
    uint32_t column;
    int64_t lag;
    bool drops_late;
} WatermarkPlan;

/* Adds the window's three columns after those of the input. */
typedef struct {
    WindowShape shape;
    uint32_t time_column;
    ColumnList partition; /* of a SESSION */
} WindowPlan;

typedef enum {
    REPORT_CHANGES,   /* each group that a tick changed */
    REPORT_AT_END,    /* every group once, when the input ends */
    REPORT_ON_CLOSE,  /* each group once, when its key `time_column`, a window's bound, closes */
    REPORT_BY_WINDOW, /* the same, but it finds the windows itself, from `time_column` */
} Reporting;

/* Gives the keys, then the results, then for REPORT_BY_WINDOW the window's three columns. */
typedef struct {
    ColumnList keys;
    const AggregateCall *calls;
    uint32_t call_count;
    Reporting reporting;
    uint32_t time_column;
    WindowShape shape;
} AggregatePlan;

/* Serves PLAN_SORT, which waits for the end, and PLAN_TOP_N, which gives a changelog. */
typedef struct {
    SortOrder order;
    RowRange range;
} SortPlan;

struct Plan {
    PlanKind kind;
    const Plan *const *inputs;
    uint32_t input_count;

    union {
        ScanPlan scan;
        const Expr *condition;
        ProjectPlan project;
        WatermarkPlan watermark;
        uint32_t reorder_column;
        ColumnList distinct_columns;
        WindowPlan window;
        AggregatePlan aggregate;
        SortPlan sort;
        RowRange limit;
        bool emits_deletes; /* PLAN_EMIT gives these, or else the inserts, as events */
    };

    /* The rest follows from the above: see plan_derive(). */
    Schema schema;
    const TimeRole *times;    /* one for each column */
    TimeOptions time_options; /* of the sources beneath */
    uint32_t height;
    bool is_finite;
    bool is_changelog;
    bool is_delayed;       /* rows may leave later than the event that they came from */
    bool may_be_undecoded; /* see Batch */
};

static inline const Plan *plan_input(const Plan *plan) { return plan->inputs[0]; }

static inline Type plan_type(const Plan *plan, uint32_t column) {
    return plan->schema.fields[column].type;
}

static inline const char *plan_name(const Plan *plan, uint32_t column) {
    return plan->schema.fields[column].name;
}

/* One past the last row of the range. */
static inline uint64_t range_end(RowRange range) {
    return range.count > ALL_ROWS - range.offset ? ALL_ROWS : range.offset + range.count;
}
