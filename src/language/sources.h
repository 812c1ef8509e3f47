/* The sources of a query in a dialect. Its timers are written for a clock, which must be a source's
 * event time from the source on. So the query is lowered once to learn what it reads and whether it
 * has timers, and if need be again, with its sources prepared. */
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

/* Prepares those that a first lowering has opened. */
MUST_USE Status sources_prepare(Planner *planner, Sources *sources, bool has_timers);

/* Whether sources_prepare() has changed any. */
bool sources_are_prepared(const Sources *sources);

/* The command that creates the stream of `undeclared_input`, with the columns of its file. */
MUST_USE Status sources_declare_input(Translation *translation, Command *out);
