#include "engine/feed.h"

#include "runtime/fault.h"
#include "runtime/outlet.h"

/* The operator at which a feed fans out. Only a stream's is pushed to, by the queries that write
 * it: each of their rows becomes an event, with a tick of its own. */
typedef struct {
    Operator base;
    TickCounter ticks;
} Head;

static Status head_push(Operator *base, uint32_t input, const Batch *rows, Step *step) {
    (void)input;
    Head *self = (Head *)base;
    Tick *ticks = arena_allocate(step->scratch, rows->count, sizeof *ticks);
    if (!ticks) return fail_memory(step->error);
    if (!step->source) tick_with(&self->ticks, 0, step); /* its readers had the clock's move at 0 */
    for (uint32_t row = 0; row < rows->count; row++)
        ticks[row] = tick_after(&self->ticks, rows->ticks[row], step);
    Batch events = *rows;
    events.ticks = ticks;
    operator_emit(base, &events, step);
    return STATUS_OK;
}

static const OperatorClass head_class = {.size_bytes = sizeof(Head), .push = head_push};

static Status load_field(FieldLoader *loader, uint32_t field, const Tick *ticks, uint32_t count,
                         Arena *scratch, Column *out, Error *error) {
    const Feed *feed = (Feed *)loader;
    const uint32_t *records = feed->record_numbers + tick_event(ticks[0]);
    if (tick_event(ticks[count - 1]) - tick_event(ticks[0]) != count - 1) {
        uint32_t *remaining = arena_allocate(scratch, count, sizeof *remaining);
        if (!remaining) return fail_memory(error);
        for (uint32_t row = 0; row < count; row++)
            remaining[row] = tick_event(ticks[row]);
        records = remaining;
    }
    return feed->source->class->decode(feed->source, field, records, count, scratch, out, error);
}

static Status feed_new(Engine *engine, const Relation *relation, Feed **out) {
    Feed *feed = memory_zeroed(&engine->memory, 1, sizeof *feed);
    if (!feed) return fail_memory(&engine->error);
    feed->loader.load = load_field;
    feed->engine = engine;
    feed->arena = arena_in(&engine->memory);
    feed->read.outcome = READ_WAIT;
    if (relation->arena) {
        feed->relation = (Relation *)relation;
        relation_retain(feed->relation);
    }
    Feed **last = &engine->feeds;
    while (*last)
        last = &(*last)->next;
    *out = *last = feed;
    return graph_add(&engine->graph, (OperatorSetup){.class = &head_class}, &feed->head,
                     &engine->error);
}

void feed_free(Feed *feed) {
    Engine *engine = feed->engine;
    Feed **link = &engine->feeds;
    while (*link != feed)
        link = &(*link)->next;
    *link = feed->next;
    graph_remove(feed->head);
    if (feed->source) feed->source->class->free(feed->source);
    relation_release(feed->relation);
    arena_release(&feed->arena);
    memory_free(&engine->memory, feed, sizeof *feed);
}

static bool is_stream(const Feed *feed) {
    return feed->relation && feed->relation->kind == RELATION_STREAM;
}

void feeds_sweep(Engine *engine) {
    for (Feed *feed = engine->feeds, *next; feed; feed = next) {
        next = feed->next;
        bool is_named = is_stream(feed) &&
                        catalog_find(&engine->catalog, feed->relation->name) == feed->relation;
        bool is_used = feed->head && (feed->head->outputs || feed->head->inputs);
        if (!feed->head || (!is_named && !is_used && !feed->pipe)) feed_free(feed);
    }
}

Status feed_open_stream(Engine *engine, Relation *stream, Feed **out) {
    return feed_new(engine, stream, out);
}

Feed *feed_of_stream(const Engine *engine, const Relation *stream) {
    Feed *feed = engine->feeds;
    while (feed->relation != stream)
        feed = feed->next;
    return feed;
}

/* A pipe outlives the statement that named it, so it keeps its own copy of how it is read. */
static Status remember_pipe(Feed *feed, const Relation *relation) {
    const FileColumns *columns = &relation->file.columns;
    uint32_t count = columns->schema.count;
    Field *fields = arena_copy(&feed->arena, columns->schema.fields, count, sizeof *fields);
    const char **externals = arena_allocate(&feed->arena, count, sizeof(char *));
    if (!fields || !externals) return fail_memory(&feed->engine->error);
    for (uint32_t column = 0; column < count; column++) {
        externals[column] = arena_string(&feed->arena, bytes_of(columns->external_names[column]));
        fields[column].name = externals[column];
        if (!externals[column]) return fail_memory(&feed->engine->error);
    }
    feed->pipe_columns = (FileColumns){{fields, count}, externals, columns->is_inferred};
    feed->pipe = arena_string(&feed->arena, bytes_of(relation->file.options.path));
    return feed->pipe ? STATUS_OK : fail_memory(&feed->engine->error);
}

static Status open_file(Feed *feed, const Plan *scan) {
    Engine *engine = feed->engine;
    const Relation *relation = scan->scan.relation;
    bool *wanted = NULL; /* a feed that may be shared must be able to give every column */
    if (feed->is_finite) {
        wanted = arena_zeroed(&feed->arena, relation->schema.count, sizeof *wanted);
        if (!wanted) return fail_memory(&engine->error);
        for (uint32_t index = 0; index < scan->scan.fields.count; index++)
            wanted[scan->scan.fields.columns[index]] = true;
    }
    TRY(file_source_open(engine->files, &engine->memory, &relation->file.options,
                         &relation->file.columns, wanted, &feed->source, &engine->error));
    return file_is_pipe(relation->file.options.path) ? remember_pipe(feed, relation) : STATUS_OK;
}

/* Values that are inserted into a stream are known by their numbers in it. */
static Status open_values(Feed *feed, const Relation *relation, const Relation *target) {
    Engine *engine = feed->engine;
    Place before = {0};
    if (target && target->kind == RELATION_STREAM)
        before = (Place){target->name, feed_of_stream(engine, target)->head->rows_in};
    return values_source_open(&engine->memory, relation->values, before, engine->queries_started,
                              &feed->source, &engine->error);
}

static Status open_source(Feed *feed, const Plan *scan, const Relation *target) {
    Engine *engine = feed->engine;
    const Relation *relation = scan->scan.relation;
    feed->is_finite = relation_is_finite(relation);
    feed->width = relation->schema.count;
    feed->undecoded = arena_allocate(&feed->arena, feed->width, sizeof(Column));
    if (!feed->undecoded) return fail_memory(&engine->error);
    for (uint32_t field = 0; field < feed->width; field++)
        feed->undecoded[field] = (Column){
            .physical = type_physical(relation->schema.fields[field].type), .field = field};

    switch (relation->kind) {
    case RELATION_FILE: return open_file(feed, scan);
    case RELATION_VALUES: return open_values(feed, relation, target);
    case RELATION_SERIES:
        return series_source_open(&engine->memory, relation->series, &feed->source, &engine->error);
    default:
        return paced_source_open(&engine->memory, relation->events_per_second, &feed->source,
                                 &engine->error);
    }
}

static bool reads_same_columns(const FileColumns *a, const FileColumns *b) {
    if (a->schema.count != b->schema.count) return false;
    for (uint32_t column = 0; column < a->schema.count; column++)
        if (!type_equal(a->schema.fields[column].type, b->schema.fields[column].type) ||
            strcmp(a->external_names[column], b->external_names[column]) != 0)
            return false;
    return true;
}

static bool is_same_pipe(const char *a, const char *b) {
    return strcmp(a, b) == 0 || (file_is_standard_input(a) && file_is_standard_input(b));
}

/* A followed file is shared until its reading starts, since each query reads it from the top. */
static bool can_share(const Feed *feed, const Relation *relation) {
    if (relation->kind == RELATION_STREAM) return feed->relation == relation;
    if (relation->kind != RELATION_FILE) return false;
    if (feed->pipe) return is_same_pipe(feed->pipe, relation->file.options.path);
    return feed->relation == relation && feed->source && !feed->is_finite &&
           feed->source->bytes_read == 0;
}

Status feed_for_scan(Engine *engine, const Plan *scan, const Relation *target, Feed **out) {
    const Relation *relation = scan->scan.relation;
    Feed *feed = engine->feeds;
    while (feed && !can_share(feed, relation))
        feed = feed->next;
    if (!feed) {
        TRY(feed_new(engine, relation, out));
        return open_source(*out, scan, target);
    }
    *out = feed;
    if (!feed->pipe) return STATUS_OK;
    Error *error = &engine->error;
    if (feed->has_ended)
        return fail(error, STATUS_INVALID, "cannot read \"%s\" again: a pipe can be read only once",
                    feed->pipe);
    if (reads_same_columns(&feed->pipe_columns, &relation->file.columns)) return STATUS_OK;
    Status status = fail(error, STATUS_INVALID,
                         "cannot read the pipe \"%s\" with two lists of columns", feed->pipe);
    error_hint(error, "Declare one mapping for it, and have every query read that.");
    return status;
}

bool feed_is_live(const Feed *feed) {
    return feed->source && !feed->has_ended && operator_is_wanted(feed->head);
}

void feed_read(Feed *feed) {
    Engine *engine = feed->engine;
    Source *source = feed->source;
    Status status = source->class->read(source, engine->graph.batch_rows, engine_now_us(engine),
                                        &feed->read, &feed->fault);
    if (status == STATUS_OK) return;
    graph_fail(feed->head, 0, &feed->fault);
    feed->has_ended = true;
    feed->read.outcome = READ_WAIT;
}

Step engine_begin_step(Engine *engine, bool input_is_finite) {
    Step step = graph_begin_step(&engine->graph, engine->clock_us, &engine->error);
    OnError on_error = engine->settings.on_error;
    step.skips_faults =
        on_error == ON_ERROR_BY_SOURCE ? !input_is_finite : on_error == ON_ERROR_SKIP;
    step.is_branched = drops_are_read(&engine->drops);
    return step;
}

static Step begin_step(const Feed *feed) {
    return engine_begin_step(feed->engine, !feed->engine->call.reads_endless_input);
}

/* Makes the lists of numbers and ticks, which every step shares, long enough for `count`. */
static Status number_records(Feed *feed, uint32_t count, Error *error) {
    if (count <= feed->numbered_count) return STATUS_OK;
    count = max_u32(count, 2 * feed->numbered_count);
    uint32_t *numbers = arena_allocate(&feed->arena, count, sizeof *numbers);
    Tick *ticks = arena_allocate(&feed->arena, count, sizeof *ticks);
    if (!numbers || !ticks) return fail_memory(error);
    for (uint32_t record = 0; record < count; record++) {
        numbers[record] = record;
        ticks[record] = tick_of_event(record);
    }
    feed->record_numbers = numbers;
    feed->record_ticks = ticks;
    feed->numbered_count = count;
    return STATUS_OK;
}

static void deliver_records(Feed *feed, Step *step) {
    uint32_t count = feed->read.count;
    if (number_records(feed, count, step->error) != STATUS_OK) {
        graph_fail(feed->head, 0, step->error);
        return;
    }
    Batch rows = {count, feed->width, feed->undecoded, feed->record_ticks, .loader = &feed->loader};
    feed->engine->call.event_count += count;
    operator_emit(feed->head, &rows, step);
}

static void deliver_bad_record(Feed *feed, Step *step) {
    Place place = step_locate(step, 0);
    if (!step->skips_faults) {
        error_prefix_place(&feed->fault, feed->source, place);
        graph_fail(feed->head, 0, &feed->fault);
        return;
    }
    const Tick tick = 0;
    Batch record = {.count = 1, .ticks = &tick, .loader = &feed->loader};
    Rejection rejection = {REJECTED_MALFORMED, feed->fault.message, .row.rows = &record,
                           .by = feed->head, .place = place};
    if (drops_take(feed->engine, &rejection, step) != STATUS_OK)
        graph_fail(feed->head, 0, step->error);
}

void feed_deliver(Feed *feed) {
    ReadOutcome outcome = feed->read.outcome;
    if (outcome == READ_END) feed_end(feed);
    if (outcome == READ_END || outcome == READ_WAIT) return;
    Step step = begin_step(feed);
    step.source = feed->source;
    if (outcome == READ_RECORDS)
        deliver_records(feed, &step);
    else
        deliver_bad_record(feed, &step);
    graph_end_step(&step);
}

void feed_end(Feed *feed) {
    feed->has_ended = true;
    Step step = begin_step(feed);
    operator_emit(feed->head, &(Batch){.ends = true}, &step);
    graph_end_step(&step);
}
