/* The running operators of one engine, and the steps that push input through them.
 *
 * A step goes depth first: emitting a batch calls the next operator at once. That keeps the order
 * of ticks along any one path. Once a step has branched, a batch that reaches a junction, where
 * paths can meet, is held instead. When the depth-first part is over, junctions take their turns
 * in topological order and replay what they hold, merged by tick (junction.c). */
#pragma once

#include "base/heap.h"
#include "runtime/operator.h"
#include "value/batch_buffer.h"

typedef struct Rejection Rejection;

struct Edge {
    Operator *from;
    Operator *to;
    uint32_t input;
    uint64_t number;    /* in order of creation, which settles ties between equal ticks */
    Operator *junction; /* where its batches wait: `to`, one that stands for many, or NULL */
    BatchBuffer waiting;
    uint32_t rows_replayed;
    uint32_t moves_replayed;
    bool is_held;
    Edge *next_held;
    Edge *next_input;
    Edge *next_output;
    Edge *previous_output;
};

/* The operators of one query, which end or fail together. */
struct Job {
    Memory memory;
    Operator **operators; /* each after its inputs */
    size_t operator_count;
    size_t operator_capacity;
    uint64_t random_seed;

    bool is_finished;
    Job *next_finished;
    bool has_failed;
    uint32_t failed_event; /* the step's earlier events still go through */
    Error failure;
};

struct Graph {
    Memory *memory;
    Arena scratch;
    Heap pending; /* operators with work left in this step, by rank; it has room for them all */
    size_t operator_count;
    uint64_t edge_count;
    uint64_t step_count;
    uint64_t hash_seed;
    uint32_t batch_rows;
    bool measures_time;
    int64_t nested_ns; /* spent in the operators that the running one has called */
    Job *finished;     /* jobs that have ended or failed, for the engine to collect */

    Status (*reject)(void *context, const Rejection *rejection, Step *step);
    void *context;
};

void graph_init(Graph *graph, Memory *memory, uint64_t hash_seed);
void graph_release(Graph *graph);

typedef struct {
    const OperatorClass *class;
    Job *job;
    const Plan *plan;
    void *context;
} OperatorSetup;

/* An operator of a job is freed with it, and any other by graph_remove(). */
MUST_USE Status graph_add(Graph *graph, OperatorSetup setup, Operator **out, Error *error);
void graph_remove(Operator *op);

MUST_USE Status graph_connect(Operator *from, Operator *to, uint32_t input, Operator *junction,
                              Error *error);

/* Makes `op` take its turn no earlier than `rank`, and so all that is downstream. */
void graph_raise_rank(Operator *op, uint32_t rank);
bool graph_reaches(const Operator *from, const Operator *to);

/* Whether anything downstream still wants what `op` gives. */
bool operator_is_wanted(const Operator *op);

Step graph_begin_step(Graph *graph, int64_t now_us, Error *error);
void graph_push(Operator *op, uint32_t input, const Batch *rows, Step *step);
void graph_end_step(Step *step);

/* Gives `op` a turn before the step ends. */
void graph_schedule(Operator *op);

/* Fails the job of `op` with `error`, unless an earlier event has already. */
void graph_fail(Operator *op, uint32_t event, const Error *error);

void job_init(Job *job, Graph *graph, uint64_t random_seed);
void job_release(Job *job);

/* Puts the job on the graph's list of those that are finished. */
void job_finish(Job *job, Graph *graph);

/* The least reading of the clock at which the job has work. */
int64_t job_next_due(const Job *job);

/* Saves each operator, builds it anew and restores it. The job fails unless it then saves the
 * same. */
void job_check_restore(Job *job, Step *step);
