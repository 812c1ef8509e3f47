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
    void *state;     /* its own, or once it has been emptied, a fresh one in scratch */
    uint32_t result; /* of the last read, unless a row has come since */
    uint32_t touch;  /* for the way to report: it starts as 0 */
    bool exists;
} Visit;

typedef struct {
    Groups *groups;
    const Batch *rows;
    Visit **visit_of; /* for each row */
    Visit *visits;
    uint32_t visit_count;
    Buffer *abandoned; /* states that emptied groups have left behind */

    FrameStep *step; /* the one being written */
    FrameStep *steps;
    FrameStep done;          /* the end of the one before */
    uint32_t *moved_rows[2]; /* those that enter, and those that leave */
    void **moved_states[2];
    void **read_states;
    SlideResults results;

    /* The output: a row of the batch, for its keys or columns and its tick, and a result. */
    uint32_t *out_rows;
    uint32_t *out_results;
    uint8_t *out_retractions;
    uint32_t out_count;
} Script;

/* Finds the rows' groups, and makes room for two reads and two rows of output for each row. */
MUST_USE Status script_begin(Script *script, Groups *groups, const Batch *rows, Buffer *abandoned,
                             Step *step);

/* A step takes rows back, then adds rows, then reads. Anything out of that order begins another. */
static ALWAYS_INLINE void script_next_step(Script *script) {
    script->done = *script->step;
    *++script->step = script->done;
}

/* A retraction that finds its group empty takes back a row that has been forgotten. */
static ALWAYS_INLINE void script_apply(Script *script, uint32_t row) {
    Visit *visit = script->visit_of[row];
    Group *group = visit->group;
    bool retracts = batch_retracts(script->rows, row);
    if (UNLIKELY(retracts && group->row_count == 0)) return;
    if (UNLIKELY(!visit->exists)) group->entry.ordinal = script->groups->rows_seen + row;
    if (LIKELY(group->row_count != UINT32_MAX)) group->row_count += retracts ? UINT32_MAX : 1;
    visit->exists = true;
    visit->result = NO_RESULT;

    const FrameStep *step = script->step;
    if (step->read > script->done.read || (retracts && step->entered > script->done.entered))
        script_next_step(script);
    uint32_t index = retracts ? script->step->left++ : script->step->entered++;
    script->moved_rows[retracts][index] = row;
    script->moved_states[retracts][index] = visit->state;
}

/* The number of the group's results as they now are. */
static ALWAYS_INLINE uint32_t script_read(Script *script, Visit *visit) {
    if (visit->result != NO_RESULT) return visit->result;
    script->read_states[script->step->read] = visit->state;
    return visit->result = script->step->read++;
}

/* Forgets a group. Later rows find it new. */
MUST_USE Status script_forget(Script *script, Visit *visit, Step *step);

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
