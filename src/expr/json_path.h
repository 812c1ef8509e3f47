/* Paths into JSON text, which is searched where it lies:
 *
 *   $             the whole document          [i], [i to j]   elements, counted from 0
 *   .name         a member; also ['name']     .* and [*]      every member or element
 *   ..            before any of these: here, or at any depth below */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

typedef struct JsonPath JsonPath;

/* The path lives in `arena`, and does not borrow `text`. */
MUST_USE Status json_path_compile(Bytes text, Arena *arena, const JsonPath **out, Error *error);

typedef struct {
    size_t count;
    Bytes first; /* as written in the document */
    Buffer *all; /* optional: receives each, made compact, with commas between */
} JsonMatches;

/* Searches valid JSON, and adds what it finds to `matches` in the document's order. */
MUST_USE Status json_path_find(const JsonPath *path, Bytes json, JsonMatches *matches,
                               Arena *scratch, Error *error);
