#include "engine/engine.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/hash.h"
#include "engine/feed.h"
#include "engine/output.h"
#include "engine/query.h"

static void warn(void *engine, const char *message) {
    engine_notify(engine, WEIR_NOTICE_WARNING, message);
}

static uint64_t secret_seed(const Engine *engine) {
    uint64_t seed;
    if (getentropy(&seed, sizeof seed) == 0) return seed;
    return hash_word((uint64_t)steady_clock_ns(), (uintptr_t)engine);
}

Status engine_init(Engine *engine, Memory memory) {
    *engine = (Engine){.memory = memory};
    Error *error = &engine->error;
    engine->catalog = catalog_in(&engine->memory);
    graph_init(&engine->graph, &engine->memory, secret_seed(engine));
    settings_init(engine);
    TRY(wakeup_init(&engine->interruption, error));
    TRY(file_context_new(&engine->memory, (Warnings){warn, engine},
                         engine->interruption.descriptors[0], &engine->files, error));
    TRY(output_open_results(engine, &engine->results));
    return drops_init(engine);
}

void engine_release(Engine *engine) {
    engine->graph.finished = NULL;
    while (engine->first_query)
        query_free(engine->first_query);
    drops_release(engine);
    while (engine->feeds)
        feed_free(engine->feeds);
    while (engine->outputs)
        output_free(engine->outputs);
    catalog_release(&engine->catalog);
    file_context_free(engine->files);
    graph_release(&engine->graph);
    settings_release(&engine->settings);
    wakeup_release(&engine->interruption);
}

int64_t engine_now_us(Engine *engine) {
    if (!engine->settings.clock_is_manual)
        engine->clock_us = max_i64(engine->clock_us, wall_clock_us());
    return engine->clock_us;
}

void engine_notify(const Engine *engine, weir_notice_kind kind, const char *text) {
    if (engine->callbacks.notice)
        engine->callbacks.notice(engine->callbacks.notice_context, kind, text);
}

Planner engine_planner(Engine *engine, Arena *arena) {
    return (Planner){
        .arena = arena,
        .error = &engine->error,
        .exprs = {.arena = arena, .error = &engine->error},
        .catalog = &engine->catalog,
        .files = engine->files,
        .default_event_time = engine->settings.event_time,
        .inputs = engine->settings.inputs,
        .input_count = engine->settings.input_count,
    };
}
