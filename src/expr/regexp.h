/* Regular expressions in Perl's syntax, over UTF-8, with a limit on the work of each search. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct Regexp Regexp;   /* read-only once compiled */
typedef struct Matcher Matcher; /* one user's searches with a Regexp */

/* The result lives until the arena is rewound. `is_reused` pays now for faster searches. */
MUST_USE Status regexp_compile(Bytes pattern, bool is_reused, Arena *arena, const Regexp **out,
                               Error *error);

/* Not counting group 0, the whole match. */
uint32_t regexp_group_count(const Regexp *regexp);

MUST_USE Status matcher_new(const Regexp *regexp, Arena *arena, Matcher **out, Error *error);

/* Finds the first match in `text`, which stays borrowed. */
MUST_USE Status matcher_find(Matcher *matcher, Bytes text, bool *found, Error *error);

/* Finds the match after the one last found. */
MUST_USE Status matcher_find_next(Matcher *matcher, bool *found, Error *error);

/* What a group of the last match took. Its `data` is NULL if the group had no part in it. */
Bytes matcher_group(const Matcher *matcher, uint32_t group);
