/* One statement's plan, and while it runs, its job in the graph. */
#pragma once

#include "engine/engine.h"

typedef struct {
    Operator *scan;
    Feed *feed;
} Reading;

struct Query {
    Job job;
    Engine *engine;
    Query *previous;
    Query *next;
    Arena arena; /* the statement's trees and plan */

    uint64_t number; /* from 1, in order of starting */
    const Plan *plan;
    Reading *readings; /* in the order in which the query names its sources */
    size_t reading_count;
    bool follows_clock;

    Feed *stream; /* what it inserts into, or else: */
    Output *output;
    RowWriter *writer;

    LateRows late;
};

/* An empty query, in whose arena a statement can be planned. */
MUST_USE Status query_new(Engine *engine, Query **out);

/* Builds its operators and connects them. `target` is NULL if its rows are results. */
MUST_USE Status query_start(Query *query, const Plan *plan, Relation *target);

/* Takes it out of the graph, without another word. */
void query_free(Query *query);

static inline Query *query_of(const Job *job) { return (Query *)job; }
