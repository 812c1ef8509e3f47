#include "engine/pump.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>

#include "base/clock.h"
#include "engine/feed.h"
#include "engine/query.h"
#include "engine/retire.h"

static const int64_t progress_interval_ns = 200 * INT64_C(1000000);

static Status check_interruption(Engine *engine) {
    if (!wakeup_is_raised(&engine->interruption)) return STATUS_OK;
    return fail(&engine->error, STATUS_INTERRUPTED, "interrupted");
}

/* A source with records in hand is behind, not idle, however long it has been since its last. */
static void push_clock(Query *query, Step *step) {
    for (size_t index = 0; index < query->reading_count; index++) {
        const Reading *reading = &query->readings[index];
        if (reading->feed->has_ended) continue;
        Move move = {step->now_us, 0, LANE_CLOCK, reading->feed->read.outcome == READ_WAIT};
        graph_push(reading->scan, 0, &(Batch){.moves = &move, .move_count = 1}, step);
    }
}

void pump_clock(Engine *engine) {
    if (engine->clock_follower_count == 0) return;
    Step step = engine_begin_step(engine, !engine->call.reads_endless_input);
    step.is_branched = true;
    for (Query *query = engine->first_query; query; query = query->next)
        if (query->follows_clock) push_clock(query, &step);
    graph_end_step(&step);
}

void pump_check_restore(Engine *engine) {
    if (!engine->settings.checks_restore) return;
    Step step = engine_begin_step(engine, true);
    for (Query *query = engine->first_query; query; query = query->next)
        job_check_restore(&query->job, &step);
    graph_end_step(&step);
    retire_finished(engine);
}

static void report_progress(Engine *engine) {
    RunningCall *call = &engine->call;
    if (!engine->callbacks.progress) return;
    int64_t now_ns = steady_clock_ns();
    if (now_ns - call->last_progress_ns < progress_interval_ns) return;
    call->last_progress_ns = now_ns;
    weir_progress progress = {.events = call->event_count,
                              .elapsed_us = (now_ns - call->start_ns) / 1000};
    for (const Feed *feed = engine->feeds; feed; feed = feed->next) {
        if (!feed->source || feed->is_finite == call->reads_endless_input) continue;
        progress.bytes += feed->source->bytes_read;
        progress.total_bytes += feed->source->bytes_total;
    }
    engine->callbacks.progress(engine->callbacks.progress_context, &progress);
}

/* Which feeds a pump reads. */
typedef bool FeedChoice(const Feed *feed);

static bool is_chosen(const Feed *feed) { return feed->is_chosen; }
static bool is_endless(const Feed *feed) { return !feed->is_finite; }

static bool is_paced(const Feed *feed) {
    return !feed->is_finite && !feed->pipe && !feed->relation;
}

typedef enum { ROUND_WORKED, ROUND_WAITED, ROUND_FOUND_NO_SOURCE } RoundOutcome;

/* Takes what each chosen source has waiting, and runs the steps. All are read before the clock
 * moves, so that none is taken for idle while its records wait. */
static RoundOutcome run_round(Engine *engine, FeedChoice *chooses) {
    RoundOutcome outcome = ROUND_FOUND_NO_SOURCE;
    for (Feed *feed = engine->feeds; feed; feed = feed->next) {
        feed->has_news = false;
        if (!feed_is_live(feed) || !chooses(feed)) continue;
        feed_read(feed);
        feed->has_news = feed->read.outcome != READ_WAIT;
        if (outcome != ROUND_WORKED)
            outcome = feed->has_news || feed->has_ended ? ROUND_WORKED : ROUND_WAITED;
    }
    if (outcome == ROUND_FOUND_NO_SOURCE) return outcome;
    pump_clock(engine);
    for (Feed *feed = engine->feeds; feed; feed = feed->next)
        if (feed->has_news) feed_deliver(feed);
    relieve_memory(engine);
    if (engine->graph.finished) outcome = ROUND_WORKED; /* what is worth waiting for has changed */
    retire_finished(engine);
    if (outcome == ROUND_WORKED) report_progress(engine);
    return outcome;
}

/* The next reading of the clock at which a timer or a chosen source has work. */
static int64_t next_due_us(const Engine *engine, FeedChoice *chooses) {
    int64_t due_us = INT64_MAX;
    for (const Query *query = engine->first_query; query; query = query->next)
        if (query->follows_clock) due_us = min_i64(due_us, job_next_due(&query->job));
    for (const Feed *feed = engine->feeds; feed; feed = feed->next)
        if (feed_is_live(feed) && chooses(feed)) due_us = min_i64(due_us, feed->read.clock_us);
    return due_us;
}

/* Sleeps until there may be work. `*can_wake` is false, and it returns at once, if none can come.
 */
static Status wait_for_work(Engine *engine, FeedChoice *chooses, bool *can_wake) {
    Buffer polled = buffer_in(&engine->memory);
    struct pollfd interruption = {engine->interruption.descriptors[0], POLLIN, 0};
    buffer_append(&polled, &interruption, sizeof interruption);
    int64_t timeout_us = INT64_MAX;
    int64_t due_us = engine->settings.clock_is_manual ? INT64_MAX : next_due_us(engine, chooses);
    if (due_us != INT64_MAX) timeout_us = max_i64(saturating_subtract(due_us, wall_clock_us()), 1);
    for (const Feed *feed = engine->feeds; feed; feed = feed->next) {
        if (!feed_is_live(feed) || !chooses(feed)) continue;
        struct pollfd source = {feed->read.descriptor, POLLIN, 0};
        if (source.fd >= 0) buffer_append(&polled, &source, sizeof source);
        timeout_us = min_i64(timeout_us, feed->read.patience_us);
    }

    nfds_t count = polled.length / sizeof(struct pollfd);
    Status status = buffer_status(&polled, &engine->error);
    *can_wake = count > 1 || timeout_us != INT64_MAX;
    int timeout_ms =
        timeout_us == INT64_MAX ? -1 : (int)min_i64((timeout_us - 1) / 1000 + 1, INT_MAX);
    if (status == STATUS_OK && *can_wake &&
        poll((struct pollfd *)polled.data, count, timeout_ms) < 0 && errno != EINTR)
        status = fail(&engine->error, STATUS_IO, "could not wait for input: %s", strerror(errno));
    buffer_release(&polled);
    return status;
}

static Status pump(Engine *engine, FeedChoice *chooses) {
    bool can_wake = true;
    for (uint64_t round = 1; can_wake && !engine->call.output_was_refused; round++) {
        TRY(check_interruption(engine));
        RoundOutcome outcome = run_round(engine, chooses);
        if (outcome == ROUND_FOUND_NO_SOURCE) break;
        if ((round & (round - 1)) == 0) pump_check_restore(engine); /* ever more rarely */
        if (outcome == ROUND_WORKED) continue;
        flush_outputs(engine);
        if (!engine->call.output_was_refused) TRY(wait_for_work(engine, chooses, &can_wake));
    }
    return STATUS_OK;
}

static bool is_running(const Engine *engine, uint64_t number) {
    return engine->last_query && engine->last_query->number == number;
}

static Status pump_reading(Engine *engine, const Reading *reading) {
    if (reading->feed->has_ended) { /* a stream that was closed, or a pipe that was shared */
        if (reading->feed->source) return STATUS_OK;
        Step step = engine_begin_step(engine, true);
        graph_push(reading->scan, 0, &(Batch){.ends = true}, &step);
        graph_end_step(&step);
        retire_finished(engine);
        return STATUS_OK;
    }
    if (!reading->scan->plan->is_finite) return STATUS_OK;
    for (Feed *feed = engine->feeds; feed; feed = feed->next)
        feed->is_chosen = feed == reading->feed;
    return pump(engine, is_chosen);
}

Status pump_finite_sources(Query *query) {
    Engine *engine = query->engine;
    uint64_t number = query->number;
    for (size_t index = 0; is_running(engine, number) && index < query->reading_count; index++) {
        Status status = pump_reading(engine, &query->readings[index]);
        bool is_cut_short = status != STATUS_OK || engine->call.output_was_refused;
        if (is_cut_short && is_running(engine, number)) {
            job_finish(&query->job, &engine->graph);
            retire_finished(engine);
        }
        TRY(status);
    }
    return STATUS_OK;
}

static bool reads_endless_source(const Query *query) {
    for (size_t index = 0; index < query->reading_count; index++)
        if (feed_is_live(query->readings[index].feed)) return true;
    return false;
}

Status pump_endless_sources(Engine *engine) {
    engine->call.reads_endless_input = true;
    Status status = pump(engine, is_endless);
    engine->call.reads_endless_input = false;
    for (Query *query = engine->first_query; query; query = query->next)
        if (reads_endless_source(query)) job_finish(&query->job, &engine->graph);
    retire_finished(engine);
    return status;
}

static Status drain_generators(Engine *engine) {
    Status status;
    engine->call.reads_endless_input = true;
    do {
        status = check_interruption(engine);
    } while (status == STATUS_OK && run_round(engine, is_paced) == ROUND_WORKED);
    engine->call.reads_endless_input = false;
    return status;
}

Status pump_clock_to(Engine *engine, int64_t time_us) {
    TRY(drain_generators(engine));
    while (engine->clock_us < time_us) {
        engine->clock_us =
            min_i64(max_i64(next_due_us(engine, is_paced), engine->clock_us + 1), time_us);
        pump_clock(engine);
        retire_finished(engine);
        TRY(drain_generators(engine));
    }
    return STATUS_OK;
}

void pump_close(Feed *stream) {
    Engine *engine = stream->engine;
    if (stream->has_ended) return;
    engine_now_us(engine);
    pump_clock(engine);
    feed_end(stream);
    retire_finished(engine);
}
