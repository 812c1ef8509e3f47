/* In general each new time is a step of the clock, and then a step of its events. Where nothing can
 * tell the difference, the clock's moves are woven in among the rows of whole batches instead. */
#include "engine/replay.h"

#include "engine/feed.h"
#include "engine/jobs.h"
#include "engine/pump.h"
#include "engine/query.h"
#include "engine/retire.h"
#include "plan/builder.h"
#include "plan/event_time.h"
#include "plan/prune.h"

void replay_take_clock(Engine *engine) {
    if (engine->settings.replay.has_clock) return;
    engine->settings.replay = (ReplayClock){.has_clock = true, .holds_clock = true};
    if (!engine->settings.clock_is_manual) engine->clock_us = 0;
    engine->graph.clock_heard_us = INT64_MIN;
    engine->settings.clock_is_manual = true;
}

bool replay_reach(Engine *engine, int64_t time_us) {
    ReplayClock *replay = &engine->settings.replay;
    bool moves = replay->holds_clock || (!replay->weaves_clock && time_us > engine->clock_us);
    if (moves && time_us != INT64_MIN) {
        engine->clock_us = replay->holds_clock ? time_us : max_i64(engine->clock_us, time_us);
        replay->holds_clock = false;
        pump_clock(engine);
    }
    return replay->weaves_clock && !replay->holds_clock;
}

/* ---- Weaving ---- */

/* It stands in front of the stream, and its context is the file's feed. */
static Status weave_push(Operator *self, uint32_t input, const Batch *rows, Step *step) {
    (void)input;
    const Feed *file = self->context;
    Tick *ticks = arena_allocate(step->scratch, rows->count, sizeof *ticks);
    Move *moves = arena_allocate(step->scratch, rows->count, sizeof *moves);
    if (!ticks || !moves) return fail_memory(step->error);
    Batch woven = {rows->count, rows->width, rows->columns, ticks, .moves = moves};
    int64_t clock_us = file->engine->clock_us;
    for (uint32_t row = 0; row < rows->count; row++) {
        int64_t time_us = file->merge.keys[tick_event(rows->ticks[row])];
        if (time_us > clock_us) {
            clock_us = time_us;
            moves[woven.move_count++] = (Move){time_us, rows->ticks[row], .lane = LANE_CLOCK};
        }
        ticks[row] = rows->ticks[row] + 1;
    }
    file->engine->clock_us = clock_us;
    operator_emit(self, &woven, step);
    return STATUS_OK;
}

static const OperatorClass weave_class = {.size_bytes = sizeof(Operator), .push = weave_push};

static bool reads_time_of_step(const Plan *plan) {
    bool reads = plan->state_ttl_us || plan_is_volatile(plan) ||
                 (plan->kind == PLAN_WATERMARK && plan_follows_clock(plan));
    for (uint32_t index = 0; index < plan->input_count; index++)
        reads |= reads_time_of_step(plan->inputs[index]);
    return reads;
}

static bool is_chain(const Plan *plan) {
    return plan->input_count == 0 || (plan->input_count == 1 && is_chain(plan_input(plan)));
}

/* Timers make ticks of their own then, which mean nothing where they meet another path's. */
static bool can_weave(const Query *feeder) {
    const Engine *engine = feeder->engine;
    const Feed *stream = feeder->target_feed;
    if (stream->is_serial || engine->limited_count > 0) return false;
    if (stream->head->outputs != stream->head->last_output) return false;
    for (const Query *query = engine->first_query; query; query = query->next) {
        if (query == feeder || !query->sink) continue;
        if (!is_chain(query->plan) || reads_time_of_step(query->plan) || query->job.is_suspended)
            return false;
        if (query->follows_clock && query->readings[0].feed != stream) return false;
    }
    return true;
}

static Status weave_clock(Query *feeder) {
    Engine *engine = feeder->engine;
    Operator *weaver;
    OperatorSetup setup = {&weave_class, &feeder->job, .context = feeder->readings[0].feed};
    TRY(graph_add(&engine->graph, setup, &weaver, &engine->error));
    TRY(graph_interpose(feeder->sink->outputs, weaver, &engine->error));
    engine->settings.replay.weaves_clock = true;
    return STATUS_OK;
}

/* ---- Feeding ---- */

/* A row is at fault if the clock could not be set to its time. */
static Status require_clock_times(Planner *planner, uint32_t column, const Plan **plan) {
    TRY(plan_watermark(planner, *plan, (WatermarkPlan){.column = column}, plan));
    if (!type_is_integer(plan_type(*plan, column))) return STATUS_OK;
    const int64_t millisecond_digits = 3;
    const Expr *arguments[2];
    const Expr *test;
    TRY(plan_column(planner, *plan, column, &arguments[0]));
    TRY(expr_constant(&planner->exprs, type_of(TYPE_INT), value_integer(millisecond_digits),
                      &arguments[1]));
    TRY(expr_call(&planner->exprs, "to_timestamp_ltz", arguments, LENGTH(arguments),
                  &arguments[0]));
    TRY(expr_call(&planner->exprs, "is_null", arguments, 1, &arguments[0]));
    TRY(expr_call(&planner->exprs, "not", arguments, 1, &test));
    return plan_filter(planner, *plan, test, plan);
}

/* The file is read by the stream's own column names and types. */
static Status plan_feeding(Planner *planner, Relation *stream, const char *path, int clock_column,
                           const Plan **out) {
    Relation *file = arena_zeroed(planner->arena, 1, sizeof *file);
    const char **names = arena_allocate(planner->arena, stream->schema.count, sizeof(char *));
    if (!file || !names) return fail_memory(planner->error);
    for (uint32_t column = 0; column < stream->schema.count; column++)
        names[column] = stream->schema.fields[column].name;
    *file = (Relation){RELATION_FILE, path, stream->schema,
                       .file = {{.path = path}, {stream->schema, names, false}}};
    planner->default_event_time = NULL;
    TRY(relation_pin(stream, planner->arena, planner->error));
    TRY(plan_scan(planner, file, out));
    if (clock_column != NO_COLUMN) TRY(require_clock_times(planner, (uint32_t)clock_column, out));
    return plan_prune(planner, *out, out);
}

/* The query that feeds a stream. One that will be merged by a column is only started, and any other
 * is run. */
static Status start_feeding(Engine *engine, Relation *stream, const char *path, int column,
                            Query **out) {
    bool is_merged = column != NO_COLUMN;
    Command command = {.kind = COMMAND_WRITE, .relation = stream};
    TRY(query_new(engine, out));
    Planner planner = engine_planner(engine, &(*out)->arena);
    Status status =
        plan_feeding(&planner, stream, path, engine->settings.replay.has_clock ? column : NO_COLUMN,
                     &command.plan);
    if (status == STATUS_OK && !is_merged) return jobs_launch(*out, &command);
    if (status == STATUS_OK) status = query_start(*out, &command);
    if (status != STATUS_OK) query_free(*out);
    return status;
}

static Relation *unfed_stream(const Engine *engine, const NamedInput *input) {
    Relation *stream = catalog_find(&engine->catalog, input->name);
    bool is_unfed = !input->is_used && stream && stream->kind == RELATION_STREAM &&
                    !is_system_name(input->name);
    return is_unfed ? stream : NULL;
}

/* The column by which a stream's file is merged with others, or NO_COLUMN. */
static int merge_column(const Engine *engine, const Relation *stream, const char *path) {
    const char *name = engine->settings.event_time.column;
    if (file_is_pipe(path) && !engine->settings.replay.has_clock) return NO_COLUMN;
    if (stream->has_watermark) return (int)stream->time_column;
    return name ? schema_find(stream->schema, name) : NO_COLUMN;
}

static bool has_timers_on_clock(const Query *query) {
    for (size_t index = 0; index < query->job.operator_count; index++) {
        const Plan *plan = query->job.operators[index]->plan;
        if (plan && plan->reads_clock && plan->kind != PLAN_STAMP && plan->clock.lane == LANE_CLOCK)
            return true;
    }
    return false;
}

static Status require_no_timers(Engine *engine, const Relation *stream, const char *path) {
    if (engine->settings.clock_is_manual || file_is_pipe(path)) return STATUS_OK;
    const Operator *head = feed_of(engine, stream)->head;
    for (const Query *query = engine->first_query; query; query = query->next) {
        if (!query->sink || !has_timers_on_clock(query) || !graph_reaches(head, query->sink))
            continue;
        Status status =
            fail(&engine->error, STATUS_INVALID,
                 "job \"%s\" follows the clock, so the input \"%s\" needs an event time",
                 query->name, stream->name);
        error_hint(
            &engine->error,
            "So that reading speed changes nothing, name the time column with --event-time.");
        return status;
    }
    return STATUS_OK;
}

static Status feed_untimed(Engine *engine) {
    for (size_t index = 0; index < engine->settings.input_count; index++) {
        NamedInput *input = &engine->settings.inputs[index];
        Relation *stream = unfed_stream(engine, input);
        if (!stream || merge_column(engine, stream, input->path) != NO_COLUMN) continue;
        Query *feeder;
        input->is_used = true;
        TRY(require_no_timers(engine, stream, input->path));
        TRY(start_feeding(engine, stream, input->path, NO_COLUMN, &feeder));
        if (engine->call.failure.status != STATUS_OK) break;
    }
    return STATUS_OK;
}

static Status join_merge(Engine *engine, Relation *stream, const char *path, Query **feeder) {
    uint32_t column = (uint32_t)merge_column(engine, stream, path);
    const Field *time = &stream->schema.fields[column];
    TRY(require_time_type(time, &engine->error));
    TRY(start_feeding(engine, stream, path, (int)column, feeder));
    Feed *file = (*feeder)->readings[0].feed;
    file->is_chosen = true;
    merge_join(file, stream, column);
    file->merge.drives_clock = engine->settings.replay.has_clock;
    if (engine->settings.replay.has_clock && type_is_integer(time->type))
        file->merge.scale = US_PER_MILLISECOND;
    engine->settings.event_time.is_found |= !stream->has_watermark;
    engine->call.reads_endless_input |= !file->is_finite;
    return STATUS_OK;
}

static Status feed_timed(Engine *engine) {
    for (Feed *feed = engine->feeds; feed; feed = feed->next)
        feed->is_chosen = false;
    Query *feeder = NULL;
    size_t count = 0;
    for (size_t index = 0; index < engine->settings.input_count; index++) {
        NamedInput *input = &engine->settings.inputs[index];
        Relation *stream = unfed_stream(engine, input);
        if (!stream) continue;
        input->is_used = true;
        TRY(join_merge(engine, stream, input->path, &feeder));
        count++;
    }
    if (count == 1 && engine->settings.replay.has_clock && can_weave(feeder))
        TRY(weave_clock(feeder));
    return count > 0 ? pump_chosen_merged(engine) : STATUS_OK;
}

Status replay_inputs(Engine *engine) {
    TRY(feed_untimed(engine));
    if (engine->call.failure.status != STATUS_OK) return STATUS_OK;
    uint64_t earlier_queries = engine->queries_started;
    Status status = feed_timed(engine);
    engine->call.reads_endless_input = false;
    engine->settings.replay.weaves_clock = false;
    /* Nothing could take up the reading of those that were cut short. */
    for (Query *query = engine->last_query; query && query->number > earlier_queries;
         query = query->previous)
        job_finish(&query->job, &engine->graph);
    retire_finished(engine);
    return status;
}
