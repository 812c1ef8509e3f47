/* The groups of an aggregate that reports at each tick, and the machinery that its ways to report
 * (tick_aggregate.c) share.
 *
 * A way to report goes through a batch of whole ticks, and writes a script: which rows enter or
 * leave which group, where results are read, and which of them make rows of the output. The
 * accumulators then run the whole script, one call at a time, and the output is gathered a column
 * at a time. */
#pragma once

#include "operator/groups.h"

typedef struct {
    KeyEntry entry;
    uint32_t row_count; /* it sticks at UINT32_MAX */
    uint32_t visit;     /* its place among the visits of the batch in hand, plus one; or 0 */
} Group;

#define NO_RESULT UINT32_MAX

/* A group, while the script of one batch is being written. */
typedef struct {
    Group *group;
    void *state; /* its own, or once it has been emptied, a fresh one in scratch */
    uint32_t row_count;
    uint32_t result; /* of the last read, unless a row has come since */
    uint32_t touch;  /* for the way to report: it starts as 0 */
    bool exists;
} Visit;

/* The rows of one sign. */
typedef struct {
    uint32_t *rows;
    void **states;
} Moved;

typedef struct {
    Groups *groups;
    Batch rows;
    Visit **visit_of; /* for each row */
    Visit *visits;
    uint32_t visit_count;
    Buffer *abandoned; /* states that emptied groups have left behind */

    FrameStep *steps;
    uint32_t step_count;
    FrameStep done; /* the end of the last of those */
    FrameStep at;   /* and of the one being written */
    Moved leaving;
    Moved entering;
    void **read_states;
    SlideResults results;

    /* The output: a row of the batch, for its keys or columns and its tick, and a result. */
    uint32_t *out_rows;
    uint32_t *out_results;
    uint8_t *out_retractions;
    uint32_t out_count;
} Script;

/* Finds the rows' groups, and makes room for a read of each, and for two more reads and two rows of
 * output for each row. */
MUST_USE Status script_begin(Script *script, Groups *groups, const Batch *rows, Buffer *abandoned,
                             Step *step);

static ALWAYS_INLINE void script_end_step(Script *script) {
    script->steps[script->step_count++] = script->at;
    script->done = script->at;
}

/* A step takes rows back, then adds rows, then reads. Anything out of that order begins another. A
 * retraction that finds its group empty takes back a row that has been forgotten. */
static ALWAYS_INLINE void script_apply(Script *script, Visit *visit, uint32_t row) {
    if (batch_retracts(&script->rows, row)) {
        if (UNLIKELY(visit->row_count == 0)) return;
        if (script->at.read > script->done.read || script->at.entered > script->done.entered)
            script_end_step(script);
        script->leaving.rows[script->at.left] = row;
        script->leaving.states[script->at.left++] = visit->state;
        visit->row_count -= visit->row_count != UINT32_MAX;
    } else {
        if (UNLIKELY(!visit->exists)) {
            visit->group->entry.ordinal = script->groups->rows_seen + row;
            visit->exists = true;
        }
        if (script->at.read > script->done.read) script_end_step(script);
        script->entering.rows[script->at.entered] = row;
        script->entering.states[script->at.entered++] = visit->state;
        visit->row_count += visit->row_count != UINT32_MAX;
    }
    visit->result = NO_RESULT;
}

/* The number of the group's results as they now are. */
static ALWAYS_INLINE uint32_t script_read(Script *script, Visit *visit) {
    if (visit->result != NO_RESULT) return visit->result;
    script->read_states[script->at.read] = visit->state;
    return visit->result = script->at.read++;
}

/* Forgets a group. Later rows find it new. */
MUST_USE Status visit_forget(Visit *visit, const Groups *groups, Buffer *abandoned, Step *step);

static ALWAYS_INLINE MUST_USE Status script_forget(Script *script, Visit *visit, Step *step) {
    return visit_forget(visit, script->groups, script->abandoned, step);
}

static ALWAYS_INLINE void script_output(Script *script, uint32_t row, uint32_t result,
                                        bool retracts) {
    script->out_rows[script->out_count] = row;
    script->out_results[script->out_count] = result;
    script->out_retractions[script->out_count++] = retracts;
}

/* Fills `results`. The output may still be written afterwards. */
MUST_USE Status script_run(Script *script, Step *step);

/* Emits the output, with the batch's moves of a clock and its end. A row whose result is at fault
 * is blamed, unless it is a group's old row, which was when it was new. */
MUST_USE Status script_emit(const Script *script, Step *step);

/* Frees the groups that are gone. It must follow script_begin(), whatever has failed since. */
void script_end(Script *script);
