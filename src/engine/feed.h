/* Where the events of one source or stream enter the graph, to fan out to the scans that read it.
 * A finite source belongs to one scan. An endless one is shared, so that it is read once. */
#pragma once

#include "engine/engine.h"

struct Feed {
    FieldLoader loader; /* decodes the records in hand */
    Engine *engine;
    Feed *next;
    Operator *head;
    Relation *relation; /* a stream's or a mapping's, of which it holds a reference; else NULL */
    Arena arena;

    Source *source; /* NULL for a stream */
    uint32_t width;
    const char *pipe; /* its path, if it is one: it is kept even while nothing reads it */
    FileColumns pipe_columns;
    Column *undecoded;
    const uint32_t *record_numbers;
    const Tick *record_ticks;
    uint32_t numbered_count;
    ReadResult read; /* what the source last gave */
    Error fault;     /* if that was a bad record */
    bool is_finite;
    bool has_ended;

    /* The pump's own. */
    bool is_chosen;
    bool has_news;
};

/* The feed of a new stream. */
MUST_USE Status feed_open_stream(Engine *engine, Relation *stream, Feed **out);
Feed *feed_of_stream(const Engine *engine, const Relation *stream);

/* Opens or finds the feed for a scan. `target` is what its query inserts into, if anything. */
MUST_USE Status feed_for_scan(Engine *engine, const Plan *scan, const Relation *target, Feed **out);

void feed_free(Feed *feed);

/* Frees each feed that nothing reads or can come to read. */
void feeds_sweep(Engine *engine);

/* Whether its source has more to give, and some query wants it. */
bool feed_is_live(const Feed *feed);

/* Asks the source for what is waiting. If that fails, so do the queries that read it. */
void feed_read(Feed *feed);

/* Runs the step for what feed_read() got, if anything. */
void feed_deliver(Feed *feed);

/* Runs the step that ends it. */
void feed_end(Feed *feed);

/* Begins a step. Unless the user has chosen, finite input fails at a fault and the rest skips it.
 */
Step engine_begin_step(Engine *engine, bool input_is_finite);
