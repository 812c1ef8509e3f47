/* An operator's saved state: one unkeyed part, and one part for each key group. A key's group is a
 * frozen hash of the key, so state can be split among threads or machines, and joined again, by
 * moving whole parts. */
#pragma once

#include "base/serial.h"

typedef uint32_t KeyGroup;

enum { KEY_GROUP_COUNT = 128, GROUP_UNKEYED = KEY_GROUP_COUNT };

/* Only the parts that have been asked for are set up, so a small state costs little. */
typedef struct {
    Memory *memory;
    bool is_used[KEY_GROUP_COUNT + 1];
    Buffer parts[KEY_GROUP_COUNT + 1];
} SavedState;

static inline Buffer *state_part(SavedState *state, KeyGroup group) {
    if (!state->is_used[group]) state->parts[group] = buffer_in(state->memory);
    state->is_used[group] = true;
    return &state->parts[group];
}
