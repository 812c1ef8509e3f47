/* From a plan to operators in the graph. */
#include "engine/query.h"

#include "base/hash.h"
#include "engine/feed.h"
#include "engine/output.h"
#include "operator/operators.h"
#include "plan/event_time.h"

/* A step recurses once for each operator on a path. */
enum { MAX_GRAPH_DEPTH = 4096 };

Status query_new(Engine *engine, Query **out) {
    Query *query = memory_zeroed(&engine->memory, 1, sizeof *query);
    if (!query) return fail_memory(&engine->error);
    /* The seed is the same on every run, so that the same events give the same answer. */
    job_init(&query->job, &engine->graph, hash_word(0, engine->queries_started + 1));
    query->engine = engine;
    query->arena = arena_in(&query->job.memory);
    query->previous = engine->last_query;
    *(engine->last_query ? &engine->last_query->next : &engine->first_query) = query;
    engine->last_query = query;
    *out = query;
    return STATUS_OK;
}

void query_free(Query *query) {
    Engine *engine = query->engine;
    *(query->previous ? &query->previous->next : &engine->first_query) = query->next;
    *(query->next ? &query->next->previous : &engine->last_query) = query->previous;
    engine->clock_follower_count -= query->follows_clock;
    job_release(&query->job);
    if (query->output && !query->output->file) {
        if (query->writer) output_retire(query->output, query->writer, false);
        writer_free(query->writer);
    }
    if (query->output) output_leave(query->output);
    if (query->plan) feeds_sweep(engine); /* before the plan goes, which their sources may borrow */
    arena_release(&query->arena);
    memory_free(&engine->memory, query, sizeof *query);
}

static Status write_rows(Operator *self, const Batch *rows, Step *step) {
    Query *query = self->context;
    if (!query->stream) return output_write(query->output, query->writer, rows, step->error);
    if (query->stream->has_ended)
        return fail(step->error, STATUS_INVALID, "cannot write to stream \"%s\", which is closed",
                    query->stream->relation->name);
    Batch events = {rows->count, rows->width, rows->columns, .ticks = rows->ticks};
    operator_emit(self, &events, step);
    return STATUS_OK;
}

static Status sink_push(Operator *self, uint32_t input, const Batch *rows, Step *step) {
    (void)input;
    if (rows->count > 0) TRY(write_rows(self, rows, step));
    if (rows->ends) job_finish(self->job, self->graph);
    return STATUS_OK;
}

static const OperatorClass sink_class = {.size_bytes = sizeof(Operator), .push = sink_push};

static Status connect_feed(Query *query, Operator *scan, const Relation *target) {
    Engine *engine = query->engine;
    Feed *feed;
    TRY(feed_for_scan(engine, scan->plan, target, &feed));
    query->readings =
        arena_extend(&query->arena, query->readings, query->reading_count, sizeof(Reading));
    if (!query->readings) return fail_memory(&engine->error);
    query->readings[query->reading_count++] = (Reading){scan, feed};
    return graph_connect(feed->head, scan, 0, NULL, &engine->error);
}

static Status build(Query *query, const Plan *plan, const Relation *target, Operator **out) {
    Engine *engine = query->engine;
    Operator **inputs = arena_allocate(&query->arena, plan->input_count, sizeof(Operator *));
    if (!inputs) return fail_memory(&engine->error);
    for (uint32_t input = 0; input < plan->input_count; input++)
        TRY(build(query, plan->inputs[input], target, &inputs[input]));

    OperatorSetup setup = {operator_class_for(plan), &query->job, plan, NULL};
    TRY(graph_add(&engine->graph, setup, out, &engine->error));
    Operator *junction = plan->input_count > 1 ? *out : NULL;
    for (uint32_t input = 0; input < plan->input_count; input++)
        TRY(graph_connect(inputs[input], *out, input, junction, &engine->error));
    return plan->kind == PLAN_SCAN ? connect_feed(query, *out, target) : STATUS_OK;
}

static Status connect_stream(Query *query, Operator *sink, const Relation *stream) {
    Error *error = &query->engine->error;
    query->stream = feed_of_stream(query->engine, stream);
    Operator *head = query->stream->head;
    if (query->stream->has_ended)
        return fail(error, STATUS_INVALID, "cannot write to stream \"%s\", which is closed",
                    stream->name);
    if (graph_reaches(head, sink))
        return fail(error, STATUS_INVALID,
                    "cannot insert into stream \"%s\" what comes from it: that is a cycle",
                    stream->name);
    TRY(graph_connect(sink, head, 0, head, error));
    for (const Feed *feed = query->engine->feeds; feed; feed = feed->next)
        if (feed->head->rank % DROPS_RANK > MAX_GRAPH_DEPTH)
            return fail(error, STATUS_LIMIT, "chain of streams is too long (limit %d operators)",
                        MAX_GRAPH_DEPTH);
    return STATUS_OK;
}

static Status open_output(Query *query, Relation *target) {
    Engine *engine = query->engine;
    if (target) {
        TRY(output_open_file(engine, target, &query->output));
        query->writer = query->output->file_writer;
        return STATUS_OK;
    }
    query->output = engine->results;
    WriterOptions options = {engine->settings.format, query->plan->schema,
                             .can_retract = query->plan->is_changelog};
    return writer_new(&query->job.memory, &options, &query->writer, &engine->error);
}

Status query_start(Query *query, const Plan *plan, Relation *target) {
    Engine *engine = query->engine;
    Error *error = &engine->error;
    query->plan = plan;
    query->number = ++engine->queries_started;
    query->follows_clock = plan_follows_clock(plan);
    engine->clock_follower_count += query->follows_clock;

    Operator *root;
    Operator *sink;
    TRY(build(query, plan, target, &root));
    TRY(graph_add(&engine->graph, (OperatorSetup){&sink_class, &query->job, NULL, query}, &sink,
                  error));
    if (target && target->kind == RELATION_STREAM) {
        TRY(graph_connect(root, sink, 0, NULL, error));
        return connect_stream(query, sink, target);
    }
    TRY(open_output(query, target));
    return graph_connect(root, sink, 0, query->output->junction, error);
}
