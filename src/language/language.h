/* All that the engine knows of languages: text goes in, and commands come out. */
#pragma once

#include "plan/command.h"
#include "plan/planner.h"

/* Refuses the name of a dialect that there is not. */
MUST_USE Status language_check_dialect(const char *name, Error *error);

/* Plans the statement at `*offset`, and moves `*offset` past it. */
MUST_USE Status language_next_command(Planner *planner, Bytes text, size_t *offset, Command *out);

/* The length of the first statement, or 0 if the text stops short of its end. */
size_t language_statement_length(Bytes text);

/* The keywords, for completion: NULL past the last. */
const char *language_keyword(size_t index);
