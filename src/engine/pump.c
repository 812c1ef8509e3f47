#include "engine/pump.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>

#include "base/clock.h"
#include "engine/delivery.h"
#include "engine/limits.h"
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
        Move move = {step->now_us, 0, LANE_CLOCK,
                     .is_idle = reading->feed->read.outcome == READ_WAIT};
        graph_push(reading->scan, 0, &(Batch){.moves = &move, .move_count = 1}, step);
    }
}

static bool hears_clock(const Query *query) {
    return query->follows_clock && !query->job.is_suspended;
}

static int64_t next_timer_us(const Engine *engine) {
    int64_t due_us = INT64_MAX;
    for (const Query *query = engine->first_query; query; query = query->next)
        if (hears_clock(query)) due_us = min_i64(due_us, job_next_due(&query->job));
    return due_us;
}

static void step_clock(Engine *engine) {
    Step step = engine_begin_step(engine);
    step.carries_clock = true;
    step.is_branched = true;
    for (Query *query = engine->first_query; query; query = query->next)
        if (hears_clock(query)) push_clock(query, &step);
    engine_end_step(engine, &step);
    engine->graph.clock_heard_us = engine->clock_us;
}

/* Each instant that is overdue has a step of its own, so that its timers share a tick. */
void pump_clock(Engine *engine) {
    if (engine->call.holds_timers || engine->settings.replay.holds_clock) return;
    limits_check_time(engine);
    if (engine->clock_follower_count == 0) return;
    int64_t now_us = engine->clock_us;
    for (int64_t due_us;
         (due_us = next_timer_us(engine)) < now_us && due_us > engine->graph.clock_heard_us;) {
        if (wakeup_is_raised(&engine->interruption)) break;
        engine->clock_us = due_us;
        step_clock(engine);
    }
    engine->clock_us = now_us;
    step_clock(engine);
}

static void reload_table(Engine *engine, Operator *table, Step *step) {
    if (table->is_stopped || operator_reload(table, step) == STATUS_OK) return;
    table->is_stopped = true;
    graph_fail(table, 0, step->error);
    if (engine->call.failure.status == STATUS_OK) engine->call.failure = *step->error;
}

void pump_check_restore(Engine *engine) {
    if (!engine->settings.checks_restore) return;
    Step step = engine_begin_step(engine);
    for (Query *query = engine->first_query; query; query = query->next)
        job_reload(&query->job, &step);
    for (Feed *feed = engine->feeds; feed; feed = feed->next)
        if (feed->head->class->save) reload_table(engine, feed->head, &step);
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

/* Which feeds a pump reads, and in what order their records go. */
typedef enum { TASK_CHOSEN, TASK_CHOSEN_MERGED, TASK_ENDLESS, TASK_PACED } Task;

static bool is_read(const Feed *feed, Task task) {
    if (!feed_is_live(feed)) return false;
    if (task == TASK_CHOSEN || task == TASK_CHOSEN_MERGED) return feed->is_chosen;
    return !feed->is_finite && (task == TASK_ENDLESS || (!feed->pipe && !feed->relation));
}

/* Returns whether there was anything to deliver. */
static bool deliver(Engine *engine, Task task) {
    if (task == TASK_CHOSEN_MERGED) return merge_deliver(engine);
    bool has_delivered = false;
    for (Feed *feed = engine->feeds; feed; feed = feed->next) {
        if (!feed->has_news || !is_read(feed, task)) continue;
        feed_deliver(feed);
        has_delivered = true;
    }
    return has_delivered;
}

typedef enum { ROUND_WORKED, ROUND_WAITED, ROUND_FOUND_NO_SOURCE } RoundOutcome;

/* Takes what each source has waiting, and runs the steps. All are read before the clock moves, so
 * that none is taken for idle while its records wait. */
static RoundOutcome run_round(Engine *engine, Task task) {
    bool has_source = false;
    for (Feed *feed = engine->feeds; feed; feed = feed->next) {
        if (!is_read(feed, task)) continue;
        feed_read(feed);
        has_source = true;
    }
    if (!has_source) return ROUND_FOUND_NO_SOURCE;
    if (!engine->settings.replay.has_clock || task != TASK_CHOSEN_MERGED) pump_clock(engine);
    bool has_worked = deliver(engine, task);
    relieve_memory(engine);
    /* When a job ends or is suspended, what is worth waiting for has changed. */
    has_worked |= engine->graph.finished || engine->graph.has_new_fault;
    retire_finished(engine);
    if (has_worked) report_progress(engine);
    return has_worked ? ROUND_WORKED : ROUND_WAITED;
}

/* The next reading of the clock at which a timer or a source has work. */
static int64_t next_due_us(const Engine *engine, Task task) {
    if (engine->call.holds_timers) return INT64_MAX;
    int64_t due_us = min_i64(limits_next_deadline(engine), next_timer_us(engine));
    for (const Feed *feed = engine->feeds; feed; feed = feed->next)
        if (is_read(feed, task)) due_us = min_i64(due_us, feed->read.clock_us);
    return due_us;
}

/* Sleeps until there may be work. `*can_wake` is false, and it returns at once, if none can come.
 */
static Status wait_for_work(Engine *engine, Task task, bool *can_wake) {
    Buffer polled = buffer_in(&engine->memory);
    struct pollfd interruption = {engine->interruption.descriptors[0], POLLIN, 0};
    buffer_append(&polled, &interruption, sizeof interruption);
    int64_t timeout_us = INT64_MAX;
    int64_t due_us = engine->settings.clock_is_manual ? INT64_MAX : next_due_us(engine, task);
    if (due_us != INT64_MAX) timeout_us = max_i64(saturating_subtract(due_us, wall_clock_us()), 1);
    for (const Feed *feed = engine->feeds; feed; feed = feed->next) {
        if (!is_read(feed, task) || feed->has_news) continue;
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

static Status pump(Engine *engine, Task task) {
    bool can_wake = true;
    for (uint64_t round = 1; can_wake && !engine->call.output_was_refused; round++) {
        TRY(check_interruption(engine));
        RoundOutcome outcome = run_round(engine, task);
        if (outcome == ROUND_FOUND_NO_SOURCE) break;
        if ((round & (round - 1)) == 0) pump_check_restore(engine); /* ever more rarely */
        if (outcome == ROUND_WORKED) continue;
        flush_outputs(engine);
        if (!engine->call.output_was_refused) TRY(wait_for_work(engine, task, &can_wake));
    }
    return STATUS_OK;
}

Status pump_chosen(Engine *engine) { return pump(engine, TASK_CHOSEN); }
Status pump_chosen_merged(Engine *engine) { return pump(engine, TASK_CHOSEN_MERGED); }

static bool reads_endless_source(const Query *query) {
    for (size_t index = 0; index < query->reading_count; index++)
        if (feed_is_live(query->readings[index].feed)) return true;
    return false;
}

Status pump_endless_sources(Engine *engine) {
    engine->call.reads_endless_input = true;
    Status status = pump(engine, TASK_ENDLESS);
    engine->call.reads_endless_input = false;
    for (Query *query = engine->first_query; query; query = query->next)
        if (reads_endless_source(query) && !job_is_paused(&query->job))
            job_finish(&query->job, &engine->graph);
    retire_finished(engine);
    return status;
}

static Status drain_generators(Engine *engine) {
    Status status;
    engine->call.reads_endless_input = true;
    do {
        status = check_interruption(engine);
    } while (status == STATUS_OK && run_round(engine, TASK_PACED) == ROUND_WORKED);
    engine->call.reads_endless_input = false;
    return status;
}

Status pump_clock_to(Engine *engine, int64_t time_us) {
    TRY(drain_generators(engine));
    while (engine->clock_us < time_us) {
        engine->clock_us =
            min_i64(max_i64(next_due_us(engine, TASK_PACED), engine->clock_us + 1), time_us);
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
