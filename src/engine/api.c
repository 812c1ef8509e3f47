/* The public functions: each begins a call, does its work, and translates the outcome. */
#include "base/clock.h"
#include "engine/execute.h"
#include "engine/query.h"
#include "language/language.h"

const char *weir_version(void) { return WEIR_VERSION; }

weir_status weir_open(weir_engine **engine) { return weir_open_with_allocator(engine, NULL, NULL); }

weir_status weir_open_with_allocator(weir_engine **engine, weir_allocator *allocator,
                                     void *context) {
    if (!engine) return WEIR_MISUSE;
    Memory root = memory_root(allocator, context);
    *engine = root.resize(context, NULL, 0, sizeof **engine);
    if (!*engine) return WEIR_NO_MEMORY;
    Status status = engine_init(*engine, root);
    if (status == STATUS_OK) return WEIR_OK;
    weir_close(*engine);
    *engine = NULL;
    return status == STATUS_MEMORY ? WEIR_NO_MEMORY : WEIR_ERROR;
}

/* Counts the late rows of the queries that are still running, too. */
static void summarize_all(Engine *engine) {
    for (Query *query = engine->first_query; query; query = query->next)
        drops_note_late(engine, &query->late);
    drops_summarize(engine);
}

void weir_close(weir_engine *engine) {
    if (!engine) return;
    summarize_all(engine);
    engine_release(engine);
    engine->memory.resize(engine->memory.context, engine, sizeof *engine, 0);
}

static void begin_call(Engine *engine) {
    RunningCall *call = &engine->call;
    call->start_ns = call->last_progress_ns = steady_clock_ns();
    call->event_count = 0;
    call->output_was_refused = false;
    call->failure.status = STATUS_OK;
}

static weir_status end_call(Engine *engine, Status status) {
    if (status == STATUS_OK) {
        error_set(&engine->error, STATUS_OK, (Span){0}, 0, "%s", "");
        return WEIR_OK;
    }
    bool was_interrupted = wakeup_is_raised(&engine->interruption);
    if (was_interrupted) wakeup_lower(&engine->interruption);
    if (engine->call.output_was_refused) return WEIR_OUTPUT_FAILED;
    if (status == STATUS_INTERRUPTED) return WEIR_INTERRUPTED;
    return status == STATUS_MEMORY ? WEIR_NO_MEMORY : WEIR_ERROR;
}

static weir_status misuse(Engine *engine, const char *message) {
    if (engine) error_set(&engine->error, STATUS_INVALID, (Span){0}, 0, "%s", message);
    return WEIR_MISUSE;
}

weir_status weir_set(weir_engine *engine, const char *name, const char *value) {
    if (!engine || !name || !value) return misuse(engine, "a setting needs a name and a value");
    Status status = settings_set(engine, name, value);
    if (status == STATUS_OK) return end_call(engine, status);
    return status == STATUS_MEMORY ? WEIR_NO_MEMORY : WEIR_MISUSE;
}

weir_status weir_exec(weir_engine *engine, const char *sql, size_t length) {
    if (!engine || (!sql && length > 0)) return misuse(engine, "the text to run is NULL");
    begin_call(engine);
    Status status = execute_script(engine, (Bytes){sql ? sql : "", length});
    if (status != STATUS_OK || !engine->first_query) drops_summarize(engine);
    return end_call(engine, status);
}

static weir_status run_and_summarize(Engine *engine, Status (*run)(Engine *engine)) {
    if (!engine) return WEIR_MISUSE;
    begin_call(engine);
    Status status = run(engine);
    summarize_all(engine);
    return end_call(engine, status);
}

weir_status weir_run(weir_engine *engine) { return run_and_summarize(engine, execute_run); }
weir_status weir_finish(weir_engine *engine) { return run_and_summarize(engine, execute_finish); }

void weir_interrupt(weir_engine *engine) {
    if (engine) wakeup_raise(&engine->interruption);
}

size_t weir_statement_length(const weir_engine *engine, const char *sql, size_t length) {
    if (!engine || !sql) return 0;
    return language_statement_length(engine->settings.dialect, (Bytes){sql, length});
}

const char *weir_dialect_name(size_t index) { return language_dialect_name(index); }

const char *weir_dialect_of_file(const char *path) {
    return path ? language_dialect_of_file(path) : NULL;
}

typedef struct {
    const char *prefix;
    weir_word_callback *callback;
    void *context;
} Completion;

static void offer(const Completion *completion, const char *word) {
    size_t length = strlen(completion->prefix);
    if (strlen(word) >= length && name_matches((Bytes){word, length}, completion->prefix))
        completion->callback(completion->context, word);
}

void weir_complete(weir_engine *engine, const char *prefix, weir_word_callback *callback,
                   void *context) {
    if (!engine || !prefix || !callback) return;
    const char *(*const lists[])(size_t index) = {language_keyword, expr_function_name,
                                                  aggregate_name};
    Completion completion = {prefix, callback, context};
    for (size_t list = 0; list < LENGTH(lists); list++)
        for (size_t index = 0; lists[list](index); index++)
            offer(&completion, lists[list](index));
    for (size_t index = 0; index < engine->catalog.count; index++) {
        const Relation *relation = engine->catalog.relations[index];
        offer(&completion, relation->name);
        for (uint32_t column = 0; column < relation->schema.count; column++)
            offer(&completion, relation->schema.fields[column].name);
    }
}

void weir_on_output(weir_engine *engine, weir_output_callback *callback, void *context) {
    engine->callbacks.output = callback;
    engine->callbacks.output_context = context;
}

void weir_on_notice(weir_engine *engine, weir_notice_callback *callback, void *context) {
    engine->callbacks.notice = callback;
    engine->callbacks.notice_context = context;
}

void weir_on_progress(weir_engine *engine, weir_progress_callback *callback, void *context) {
    engine->callbacks.progress = callback;
    engine->callbacks.progress_context = context;
}

const char *weir_error_message(const weir_engine *engine) { return engine->error.message; }
const char *weir_error_hint(const weir_engine *engine) { return engine->error.hint; }
size_t weir_error_offset(const weir_engine *engine) { return engine->error.span.offset; }
size_t weir_error_length(const weir_engine *engine) { return engine->error.span.length; }

const char *weir_error_sqlstate(const weir_engine *engine) {
    return status_sqlstate(engine->error.status);
}
