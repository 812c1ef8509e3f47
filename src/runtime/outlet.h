/* Where an operator that holds rows back gathers its output into batches, and gives them ticks. */
#pragma once

#include "runtime/operator.h"
#include "value/batch_buffer.h"

/* Hands out ticks that keep the order that Batch demands. It starts afresh with each step. */
typedef struct {
    uint64_t step_number;
    Tick last;
} TickCounter;

/* A tick of its own, for rows that `cause` set off. */
static inline Tick tick_after(TickCounter *counter, Tick cause, const Step *step) {
    bool is_taken = counter->step_number == step->number && cause <= counter->last;
    counter->step_number = step->number;
    counter->last = is_taken ? counter->last + 1 : cause;
    return counter->last;
}

/* The tick for a move that follows all rows so far. */
static inline Tick tick_with(TickCounter *counter, Tick cause, const Step *step) {
    if (counter->step_number != step->number || cause > counter->last) counter->last = cause;
    counter->step_number = step->number;
    return counter->last;
}

typedef struct {
    Operator *owner;
    BatchBuffer buffer;
    TickCounter ticks;
} Outlet;

static inline Outlet outlet_of(Operator *owner) {
    return (Outlet){.owner = owner, .buffer = batch_buffer_in(&owner->memory)};
}

void outlet_release(Outlet *outlet);

/* Copies decoded rows that have their ticks, and emits if that makes a full batch. */
MUST_USE Status outlet_add(Outlet *outlet, const Batch *rows, Step *step);

/* The same, for rows of the owner's columns that share one tick. */
MUST_USE Status outlet_add_columns(Outlet *outlet, Column *columns, uint32_t count, Tick tick,
                                   Step *step);

/* Adds a move after all rows so far. */
MUST_USE Status outlet_add_move(Outlet *outlet, Move move, Step *step);

/* Emits what has gathered. An operator does so before it returns from a push. */
void outlet_send(Outlet *outlet, bool ends, Step *step);
