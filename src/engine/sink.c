#include "engine/sink.h"

#include "engine/feed.h"
#include "engine/output.h"
#include "operator/table.h"
#include "runtime/progress.h"

/* A step recurses once for each operator on a path. */
enum { MAX_GRAPH_DEPTH = 4096 };

static Status require_open(const Feed *stream, Error *error) {
    if (!stream->has_ended) return STATUS_OK;
    return fail(error, STATUS_INVALID, "cannot write to stream \"%s\", which is closed",
                stream->relation->name);
}

static Status write_stream(Query *query, const Batch *rows, Step *step) {
    if (rows->count == 0) return STATUS_OK;
    TRY(require_open(query->target_feed, step->error));
    Batch events = {rows->count, rows->width, rows->columns, .ticks = rows->ticks};
    operator_emit(query->sink, &events, step);
    return STATUS_OK;
}

/* Writes up to and including the first row at fault, and says how many rows that was. */
static Status write_table(Query *query, const Batch *rows, uint32_t *count, Step *step) {
    if (rows->count == 0) return STATUS_OK;
    Status status = table_write(query->target_feed->head, query->writing, rows, count, step);
    query->sink->rows_out += *count;
    if (status != STATUS_DUPLICATE && !status_blames_row(status)) return status;
    return operator_blame(query->sink, (RowView){rows, (*count)++, query->plan->schema}, step);
}

/* A folder is complete only when it is for every query that writes there. */
static Status advance_folders(Query *query, const Batch *rows, Error *error) {
    Lane lane = query_root(query)->last_move.lane;
    const Move *move = last_move_in(rows, lane == LANE_NONE ? LANE_FIRST_EVENT_TIME : lane);
    if (!move && !rows->ends) return STATUS_OK;
    query->written_until = rows->ends ? INT64_MAX : move->watermark;
    int64_t least = INT64_MAX;
    for (const Query *other = query->engine->first_query; other; other = other->next)
        if (other->output == query->output) least = min_i64(least, other->written_until);
    return folder_sink_advance(query->output->folders, least, error);
}

static Status write_output(Query *query, const Batch *rows, Step *step) {
    Output *output = query->output;
    query->sink->rows_out += rows->count;
    if (!output->folders)
        return rows->count ? output_write(output, query->writer, rows, step->error) : STATUS_OK;
    TRY(folder_sink_write(output->folders, rows, step->scratch, step->error));
    return advance_folders(query, rows, step->error);
}

/* Writes some or all of the rows, and says how many it has dealt with. */
static Status write_rows(Query *query, const Batch *rows, uint32_t *count, Step *step) {
    *count = rows->count;
    if (query->is_analyzed) return STATUS_OK;
    if (query->output) return write_output(query, rows, step);
    if (query->target->kind == RELATION_STREAM) return write_stream(query, rows, step);
    return write_table(query, rows, count, step);
}

/* How many of the rows come before the job's fault. */
static uint32_t rows_before_fault(const Job *job, const Batch *rows, const Step *step) {
    if (job->fault_at.step != step->number) return 0;
    return batch_rows_before(rows, tick_of_event(job->fault_at.event));
}

/* Rows [first, last), with the moves and the end if they are the last and `has_progress`. */
static Status take_part(const Batch *rows, uint32_t first, uint32_t last, bool has_progress,
                        Batch *out, Step *step) {
    TRY(batch_slice(rows, first, last, step->scratch, out, step->error));
    if (last < rows->count || !has_progress) return STATUS_OK;
    out->moves = rows->moves;
    out->move_count = rows->move_count;
    out->ends = rows->ends;
    return STATUS_OK;
}

/* Goes on after a fault. The stretch starts at one row and doubles while there is no other, so that
 * a batch full of faults costs no more than its rows one by one. */
static Status write_rest(Query *query, const Batch *rows, uint32_t first, Step *step) {
    const Job *job = &query->job;
    Batch part;
    for (uint32_t length = 1;;) {
        uint32_t end = job->has_fault ? rows_before_fault(job, rows, step) : rows->count;
        if (first >= end) break;
        ArenaMark mark = arena_mark(step->scratch);
        uint32_t count;
        TRY(take_part(rows, first, min_u32(first + length, end), false, &part, step));
        TRY(write_rows(query, &part, &count, step));
        arena_rewind(step->scratch, mark);
        first += count;
        length = 2 * count;
    }
    if (!job->has_fault) return STATUS_OK;
    TRY(take_part(rows, first, rows->count, true, &part, step));
    return backlog_hold(&query->held_output, query->sink, &part, step);
}

static Status sink_push(Operator *self, uint32_t input, const Batch *rows, Step *step) {
    (void)input;
    Query *query = self->context;
    const Job *job = self->job;
    uint32_t count = 0;
    if (!job->has_fault) TRY(write_rows(query, rows, &count, step));
    if (job->has_fault || count < rows->count) TRY(write_rest(query, rows, count, step));
    if (rows->ends && !job->has_fault) {
        self->has_ended = true;
        job_finish(self->job, self->graph);
    }
    return STATUS_OK;
}

static const OperatorClass sink_class = {.size_bytes = sizeof(Operator), .push = sink_push};

void sink_replay(Operator *sink, const Batch *rows, Step *step) {
    if (!sink->is_stopped && sink_push(sink, 0, rows, step) != STATUS_OK && !sink->is_stopped)
        graph_fail(sink, 0, step->error);
}

/* A stream merges what its writers emit. A table's writers must take their turns, since they write
 * to it themselves; their edges to it carry nothing, and only put them first. */
static Status connect_feed(Query *query, Operator *root) {
    Error *error = &query->engine->error;
    const Relation *target = query->target;
    query->target_feed = feed_of(query->engine, target);
    Operator *head = query->target_feed->head;
    TRY(require_open(query->target_feed, error));
    TRY(graph_connect(root, query->sink, 0, target->kind == RELATION_TABLE ? head : NULL, error));
    if (graph_reaches(head, query->sink))
        return fail(error, STATUS_INVALID,
                    "cannot insert into %s \"%s\" what comes from it: that is a cycle",
                    relation_noun(target), target->name);
    TRY(graph_connect(query->sink, head, 0, head, error));
    for (const Feed *feed = query->engine->feeds; feed; feed = feed->next)
        if (feed->head->rank % DROPS_RANK > MAX_GRAPH_DEPTH)
            return fail(error, STATUS_LIMIT, "chain of streams is too long (limit %d operators)",
                        MAX_GRAPH_DEPTH);
    return STATUS_OK;
}

static Status open_output(Query *query) {
    Engine *engine = query->engine;
    if (query->target) {
        TRY(output_open_file(engine, query->target, &query->output));
        query->writer = query->output->file_writer;
        return STATUS_OK;
    }
    query->output = engine->results;
    WriterOptions options = {engine->settings.format, query->plan->schema,
                             .can_retract = query->plan->is_changelog};
    return writer_new(&query->job.memory, &options, &query->writer, &engine->error);
}

Status sink_open(Query *query, Operator *root) {
    Engine *engine = query->engine;
    OperatorSetup setup = {&sink_class, &query->job, NULL, query};
    TRY(graph_add(&engine->graph, setup, &query->sink, &engine->error));
    query->written_until = INT64_MIN;
    if (query->is_analyzed) return graph_connect(root, query->sink, 0, NULL, &engine->error);
    if (query->target && query->target->kind != RELATION_FILE) return connect_feed(query, root);
    TRY(open_output(query));
    return graph_connect(root, query->sink, 0, query->output->junction, &engine->error);
}
