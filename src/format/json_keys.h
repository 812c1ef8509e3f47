/* Which keys of a JSON record the columns read. A key is known by its path: the keys that lead to
 * it, joined by dots. So {"a": {"b": 1}} and {"a.b": 1} both have the path a.b. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct JsonPath JsonPath;

typedef struct {
    JsonPath *table; /* open addressing, by a hash that ignores case */
    size_t mask;
    size_t longest;
    char *path; /* the last one looked up, if it was nested or escaped */
} JsonKeys;

typedef struct {
    uint32_t slot;  /* what was added for this path, or 0 */
    bool is_exact;  /* in case too */
    bool is_parent; /* some longer path leads through it */
} KeyMatch;

/* Makes room for the given names, any of which may then be added. */
MUST_USE Status json_keys_init(JsonKeys *keys, const char *const *names, size_t count, Arena *arena,
                               Error *error);

/* Gives the path `name` the number `*slot`, or sets that to the number that it has already. */
MUST_USE Status json_keys_add(JsonKeys *keys, const char *name, uint32_t *slot, Arena *arena,
                              Error *error);

/* Looks up a key as it is written in a padded chunk. `prefix_length` is 0 at the top of a record,
 * and within an object that matched as a parent, it is the `*child_prefix_length` of that match. */
KeyMatch json_keys_find(JsonKeys *keys, size_t prefix_length, Bytes key, bool may_have_escapes,
                        size_t *child_prefix_length);
