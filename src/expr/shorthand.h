/* A shorthand is a call that means a longer expression, its body, which names some of the
 * arguments more than once: NULLIF(a, b) is CASE WHEN a = b THEN NULL ELSE a END.
 *
 * Repeating `a` there would draw RAND() twice, and double the work at each level of nesting. So
 * the call keeps its arguments as written, for printing and for every walk, and holds the body in
 * `prepared`. A repeated argument is evaluated once, and the body reads it through a stand-in. */
#pragma once

#include "expr/function.h"

enum { MAX_SHARED = 3 };

typedef struct {
    /* What the body uses for each of the first arguments: a stand-in, or the leaf itself. */
    const Expr *shared[MAX_SHARED];
    uint32_t shared_count;
    const Expr *body;
} Shorthand;

MUST_USE Status shorthand_init(Shorthand *shorthand, const Call *call, uint32_t shared_count);

/* Gives the call a shorthand whose body is set, and the body's type. */
MUST_USE Status shorthand_finish(const Shorthand *shorthand, Call *call);

MUST_USE Status shorthand_evaluate(const Expr *call, const Selection *rows, Column *out);
MUST_USE Status shorthand_filter(const Expr *call, const Selection *rows, uint32_t *kept,
                                 uint32_t *kept_count);
