#include "engine/retire.h"

#include <inttypes.h>

#include "base/size.h"
#include "engine/output.h"
#include "engine/query.h"
#include "plan/explain.h"

static void append_stats_line(const Operator *op, Buffer *out) {
    int64_t busy_us = op->busy_ns / 1000;
    buffer_format(out, "\n%12" PRIu64 " %12" PRIu64 " %9" PRIu64 " %10s %7" PRId64 ".%" PRId64 "  ",
                  op->rows_in, op->plan ? op->rows_out : op->rows_in, op->rows_rejected,
                  size_text(op->memory.peak_bytes).text, busy_us / 1000, busy_us % 1000 / 100);
    if (op->plan)
        describe_operator(op->plan, out);
    else
        buffer_append_string(out, "write");
}

static void report_stats(const Query *query) {
    Buffer text = buffer_in(&query->engine->memory);
    buffer_format(&text, "%12s %12s %9s %10s %9s  %s", "rows in", "rows out", "rejected",
                  "peak state", "ms", "operator");
    for (size_t index = 0; index < query->job.operator_count; index++)
        append_stats_line(query->job.operators[index], &text);
    engine_notify(query->engine, WEIR_NOTICE_STATS, buffer_string(&text));
    buffer_release(&text);
}

static const Operator *largest_operator(const Job *job) {
    const Operator *largest = NULL;
    for (size_t index = 0; index < job->operator_count; index++) {
        const Operator *op = job->operators[index];
        if (op->plan && (!largest || op->memory.used_bytes > largest->memory.used_bytes))
            largest = op;
    }
    return largest;
}

/* The operators must be freed before there is room to describe one. */
static void explain_memory_failure(Query *query) {
    Memory *memory = &query->engine->memory;
    Error *failure = &query->job.failure;
    const Operator *largest = largest_operator(&query->job);
    if (!memory->met_limit || !largest) return;
    const Plan *plan = largest->plan;
    SizeText held = size_text(largest->memory.used_bytes);
    job_release(&query->job);

    Buffer text = buffer_in(memory);
    describe_operator(plan, &text);
    error_set(failure, STATUS_MEMORY, (Span){0}, 0,
              "memory limit of %s reached; the query's largest operator, with %s, is: %s",
              size_text(memory->limit_bytes).text, held.text, buffer_string(&text));
    buffer_clear(&text);
    describe_remedy(plan, &text);
    error_hint(failure, "%s", buffer_string(&text));
    buffer_release(&text);
}

static void record_failure(Engine *engine, const Error *failure) {
    bool is_first = engine->call.failure.status == STATUS_OK;
    if (is_first) engine->call.failure = *failure;
    bool is_repeat = !is_first && strcmp(engine->call.failure.message, failure->message) == 0;
    /* While other queries go on, the user should not have to wait to hear of it. */
    bool others_go_on =
        engine->call.reads_endless_input && engine->first_query != engine->last_query;
    if (engine->call.output_was_refused || is_repeat || (is_first && !others_go_on)) return;
    Error warning = *failure;
    error_prefix(&warning, "a query has failed: ");
    engine_notify(engine, WEIR_NOTICE_WARNING, warning.message);
}

static void fail_writers(Engine *engine, const Output *output, const Error *error) {
    for (Query *query = engine->first_query; query; query = query->next)
        if (query->output == output && query->job.operator_count > 0)
            graph_fail(query->job.operators[query->job.operator_count - 1], 0, error);
}

static void flush_output(Engine *engine, Output *output) {
    Error error;
    if (output_flush(output, &error) == STATUS_OK) return;
    fail_writers(engine, output, &error);
    record_failure(engine, &error);
}

static void retire(Query *query) {
    Engine *engine = query->engine;
    if (query->output) {
        if (!query->output->file)
            output_retire(query->output, query->writer, !query->job.has_failed);
        flush_output(engine, query->output);
    }
    if (engine->graph.measures_time && query->output) report_stats(query);
    drops_note_late(engine, &query->late);
    if (query->job.has_failed) {
        if (query->job.failure.status == STATUS_MEMORY) explain_memory_failure(query);
        record_failure(engine, &query->job.failure);
    }
    query_free(query);
}

void retire_finished(Engine *engine) {
    while (engine->graph.finished) {
        Job *in_order = NULL; /* the list has the last to finish first */
        for (Job *job; (job = engine->graph.finished);) {
            engine->graph.finished = job->next_finished;
            job->next_finished = in_order;
            in_order = job;
        }
        for (Job *job; (job = in_order);) {
            in_order = job->next_finished;
            retire(query_of(job));
        }
    }
}

void flush_outputs(Engine *engine) {
    for (Output *output = engine->outputs; output; output = output->next)
        flush_output(engine, output);
    retire_finished(engine);
}

void relieve_memory(Engine *engine) {
    Memory *memory = &engine->memory;
    bool is_near_limit = memory->limit_bytes && memory->used_bytes > memory->limit_bytes / 10 * 9;
    bool has_several = engine->first_query && engine->first_query->next;
    if (!is_near_limit || !has_several) return;
    Job *largest = &engine->first_query->job;
    for (Query *query = engine->first_query; query; query = query->next)
        if (query->job.memory.used_bytes > largest->memory.used_bytes) largest = &query->job;
    if (largest->operator_count == 0) return;
    Error error;
    (void)fail_memory(&error);
    memory->met_limit = true;
    graph_fail(largest->operators[largest->operator_count - 1], 0, &error);
}
