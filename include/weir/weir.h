/* Weir: continuous queries over event streams.
 *
 *     weir_engine *engine;
 *     if (weir_open(&engine) != WEIR_OK) return 1;
 *     weir_on_output(engine, print_bytes, stdout);
 *     if (weir_exec(engine, sql, strlen(sql)) != WEIR_OK || weir_finish(engine) != WEIR_OK)
 *         fprintf(stderr, "%s\n", weir_error_message(engine));
 *     weir_close(engine);
 *
 * The library has no global state, prints nothing and starts no thread. An engine is used by one
 * thread at a time, but for weir_interrupt(). A callback may call nothing else on its engine. */
#ifndef WEIR_WEIR_H
#define WEIR_WEIR_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WEIR_API __attribute__((visibility("default")))
#define WEIR_VERSION "0.1.0"

typedef struct weir_engine weir_engine;

typedef enum {
    WEIR_OK = 0,
    WEIR_ERROR = 1,         /* a statement or its input is wrong, or a file could not be used */
    WEIR_NO_MEMORY = 2,     /* the statement or query failed, and the engine is still usable */
    WEIR_MISUSE = 3,        /* the call itself is wrong, as with an unknown setting */
    WEIR_INTERRUPTED = 4,   /* by weir_interrupt() */
    WEIR_OUTPUT_FAILED = 5, /* the output callback refused its bytes */
} weir_status;

/* The version of the library in use, which may be later than WEIR_VERSION. */
WEIR_API const char *weir_version(void);

/* ---- Engines ---- */

WEIR_API weir_status weir_open(weir_engine **engine);

/* Like realloc, but told the old size. A new size of zero frees. */
typedef void *weir_allocator(void *context, void *block, size_t old_size, size_t new_size);

WEIR_API weir_status weir_open_with_allocator(weir_engine **engine, weir_allocator *allocator,
                                              void *context);

/* Drops running queries without closing their windows, sums up any dropped records that no notice
 * has yet, and frees the engine. NULL is allowed. */
WEIR_API void weir_close(weir_engine *engine);

/* Changes a setting, for the statements that follow. Gives WEIR_MISUSE for a wrong name or value.
 *
 *   format        csv (default), jsonl, json-flat or table
 *   clock         wall (default) or manual; only before the first statement
 *   dialect       sql (default), or another of weir_dialect_name()
 *   threads       the most threads to use, from 1
 *   batch_rows    the most rows in a step, from 1 to 65536; it never changes a result
 *   on_error      fail or skip; by default finite input fails and endless input skips
 *   memory_limit  bytes, or a size such as 512MiB or 2GB; by default 80% of what there is
 *   input         NAME=PATH: the file feeds the stream NAME, or else is read under that name
 *   event_time    a column that is the event time of each source that has it and no watermark
 *   state_ttl     a length of time such as 1h, or off (default): continuous queries forget a key
 *                 that no row has touched for that long
 *   stats         true: as each query ends, a notice gives the counters of its operators
 *   check_restore true: after each statement, every query is saved, rebuilt and restored */
WEIR_API weir_status weir_set(weir_engine *engine, const char *name, const char *value);

/* ---- Running statements ---- */

/* Runs the statements in `sql` in order, and stops at the first that fails. The text is not kept.
 * Blocks while a statement reads finite input. A query over a stream or an endless source is only
 * registered. All output that a statement causes is written before the next starts. */
WEIR_API weir_status weir_exec(weir_engine *engine, const char *sql, size_t length);

/* Reads the endless sources of the registered queries (pipes, followed files and generators) until
 * no query needs them any more. Sleeps while there is nothing to do. If it is interrupted, the
 * queries over those sources are dropped, and queries over streams alone go on. */
WEIR_API weir_status weir_run(weir_engine *engine);

/* Ends a script: does weir_run(), then closes every stream, so that open windows give their rows.
 * It fails if a job that the user has named has failed, and has been neither resumed nor dropped.
 * Whatever the outcome, a notice then sums up any records that were dropped. */
WEIR_API weir_status weir_finish(weir_engine *engine);

/* Makes the call that is running, or else the next, stop soon with WEIR_INTERRUPTED. Safe to call
 * from a signal handler or another thread. */
WEIR_API void weir_interrupt(weir_engine *engine);

/* The length of the first statement in `sql`, in the engine's dialect, with the space and comments
 * before it and its closing `;` (or, for a dot command, its line break). It is 0 if the text stops
 * short of that. */
WEIR_API size_t weir_statement_length(const weir_engine *engine, const char *sql, size_t length);

/* The names of the dialects, from 0: NULL past the last. */
WEIR_API const char *weir_dialect_name(size_t index);

/* The dialect that a script's extension implies, or NULL. */
WEIR_API const char *weir_dialect_of_file(const char *path);

/* Offers each keyword, function, source and column that begins with `prefix`, in any case. */
typedef void weir_word_callback(void *context, const char *word);

WEIR_API void weir_complete(weir_engine *engine, const char *prefix, weir_word_callback *callback,
                            void *context);

/* ---- What comes out ---- */

/* Takes results in the chosen format. It is called whenever the engine has no input waiting, and
 * when enough has gathered, so it should not buffer. Returns 0, or else the queries that write to
 * it are stopped and the running call gives WEIR_OUTPUT_FAILED. */
typedef int weir_output_callback(void *context, const char *bytes, size_t length);

WEIR_API void weir_on_output(weir_engine *engine, weir_output_callback *callback, void *context);

typedef enum { WEIR_NOTICE_WARNING = 0, WEIR_NOTICE_STATS = 1 } weir_notice_kind;

/* Takes text for the user that is neither a result nor a failure. It has no closing line break. */
typedef void weir_notice_callback(void *context, weir_notice_kind kind, const char *text);

WEIR_API void weir_on_notice(weir_engine *engine, weir_notice_callback *callback, void *context);

typedef struct {
    uint64_t events;      /* read since the running call began */
    uint64_t bytes;       /* of the file or files being read */
    uint64_t total_bytes; /* 0 if unknown */
    int64_t elapsed_us;
} weir_progress;

/* Called a few times a second while input is being read. */
typedef void weir_progress_callback(void *context, const weir_progress *progress);

WEIR_API void weir_on_progress(weir_engine *engine, weir_progress_callback *callback,
                               void *context);

/* ---- Errors ----
 * These describe the last failure, until the next call on the engine. None returns NULL. */

WEIR_API const char *weir_error_message(const weir_engine *engine);

/* What to do about it, as a sentence; empty if there is no advice. */
WEIR_API const char *weir_error_hint(const weir_engine *engine);
WEIR_API const char *weir_error_sqlstate(const weir_engine *engine);

/* The bytes at fault in the text given to weir_exec(). The length is 0 if there are none. */
WEIR_API size_t weir_error_offset(const weir_engine *engine);
WEIR_API size_t weir_error_length(const weir_engine *engine);

#ifdef __cplusplus
}
#endif

#endif
