/* Memory that is freed all at once: a statement's tree and plan, or a step's scratch. Rewinding
 * keeps blocks for reuse, so scratch in a steady state allocates nothing. */
#pragma once

#include "base/bytes.h"
#include "base/memory.h"

typedef struct ArenaBlock ArenaBlock;
typedef struct ArenaCleanup ArenaCleanup;

typedef struct {
    Memory *memory;
    ArenaBlock *block; /* the one being filled; it links to the earlier ones */
    size_t used_bytes; /* of that block */
    ArenaBlock *spare;
    ArenaCleanup *cleanups;
} Arena;

typedef struct {
    ArenaBlock *block;
    size_t used_bytes;
    ArenaCleanup *cleanups;
} ArenaMark;

static inline Arena arena_in(Memory *memory) { return (Arena){.memory = memory}; }
void arena_release(Arena *arena);

/* All of these return NULL only if memory has run out. Results are aligned to 8 bytes. */
MUST_USE void *arena_allocate(Arena *arena, size_t count, size_t item_bytes);
MUST_USE void *arena_zeroed(Arena *arena, size_t count, size_t item_bytes);
MUST_USE void *arena_copy(Arena *arena, const void *items, size_t count, size_t item_bytes);
MUST_USE char *arena_string(Arena *arena, Bytes text);
MUST_USE char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

/* Makes room for one more item in an array of `count` that only this function has grown, and
 * returns the array, which may have moved. */
MUST_USE void *arena_extend(Arena *arena, void *items, size_t count, size_t item_bytes);

/* Has `cleanup(resource)` called when the arena is rewound past this point. On failure it is
 * called at once. */
MUST_USE bool arena_defer(Arena *arena, void (*cleanup)(void *resource), void *resource);

static inline ArenaMark arena_mark(const Arena *arena) {
    return (ArenaMark){arena->block, arena->used_bytes, arena->cleanups};
}

/* Takes back all that was allocated since `mark`. */
void arena_rewind(Arena *arena, ArenaMark mark);

static inline void arena_reset(Arena *arena) { arena_rewind(arena, (ArenaMark){0}); }
