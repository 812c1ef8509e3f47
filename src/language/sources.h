/* The sources of a query in a dialect. Its windows are written for a clock, and expect the events
 * of all their sources in one order. So the query is lowered once to learn what it reads, and if
 * need be again, with its sources prepared:
 *
 *   a ---\                                  /--- filter: a's rows
 *         union --- reorder: drives the clock
 *   b ---/                                  \--- filter: b's rows
 */
#pragma once

#include "language/dialect.h"

typedef struct {
    const char *name;
    Scope scope;
    uint32_t use_count;
    bool is_prepared;
} OpenSource;

struct Sources {
    OpenSource *items;
    uint32_t count;
    /* An input that was named from outside and has no stream yet, which must be created first. */
    const NamedInput *undeclared_input;
};

/* Prepares the sources that `plan` was built on. `has_timers` says whether it asked for a clock. */
MUST_USE Status sources_prepare(Planner *planner, Sources *sources, const Plan *plan,
                                bool has_timers);

/* Whether sources_prepare() has changed any. */
bool sources_are_prepared(const Sources *sources);

/* The command that creates the stream of `undeclared_input`, with the columns of its file. */
MUST_USE Status sources_declare_input(Translation *translation, Command *out);
