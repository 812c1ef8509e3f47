/* A join's output. Pairs gather as pointers to rows, and become columns a batch at a time. */
#pragma once

#include "runtime/outlet.h"

typedef struct {
    Outlet outlet;
    Schema sides[SIDE_COUNT]; /* the two parts of the output's columns */
    Value *nulls;             /* enough for either */
    Buffer rows[SIDE_COUNT];
    Buffer ticks;
    Buffer retractions;
    Tick cause;   /* of the last pair, */
    bool is_open; /* whose tick later pairs of the same cause may share */
} Pairs;

MUST_USE Status pairs_init(Pairs *pairs, Operator *owner, Error *error);
void pairs_release(Pairs *pairs);

/* Makes the pairs that follow part of the tick `cause`. */
void pairs_join_tick(Pairs *pairs, Tick cause, const Step *step);

/* Gives them a further tick, which later pairs of the same cause share. */
void pairs_next_tick(Pairs *pairs, const Step *step);

/* Gives them a tick of their own, as for one instant at which rows expire. */
void pairs_begin_instant(Pairs *pairs, Tick cause, const Step *step);

/* Adds a row of `side` with its partner, or with NULLs if that is NULL. Both must stay valid until
 * the next pairs_send(). */
MUST_USE Status pairs_add(Pairs *pairs, int side, const Value *row, const Value *partner,
                          bool retracts, Step *step);

MUST_USE Status pairs_add_move(Pairs *pairs, Move move, Step *step);
MUST_USE Status pairs_send(Pairs *pairs, bool ends, Step *step);
