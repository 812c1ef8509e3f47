#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/integer.h"

enum {
    FIRST_BLOCK_BYTES = 4 << 10,
    LARGEST_KEPT_BLOCK_BYTES = 1 << 20, /* a larger one served one huge request, and is freed */
};

struct ArenaBlock {
    ArenaBlock *earlier;
    size_t size_bytes;
    char bytes[];
};

struct ArenaCleanup {
    ArenaCleanup *earlier;
    void (*cleanup)(void *resource);
    void *resource;
};

/* Under AddressSanitizer each request gets a block of its own, so that overruns are seen. */
#if defined(__SANITIZE_ADDRESS__)
static const bool shares_blocks = false;
#else
static const bool shares_blocks = true;
#endif

static void free_block(Arena *arena, ArenaBlock *block) {
    memory_free(arena->memory, block, sizeof *block + block->size_bytes);
}

/* Spares that are too small are freed, so that they cannot pile up. */
static ArenaBlock *take_spare(Arena *arena, size_t size_bytes) {
    while (arena->spare) {
        ArenaBlock *block = arena->spare;
        arena->spare = block->earlier;
        if (block->size_bytes >= size_bytes) return block;
        free_block(arena, block);
    }
    return NULL;
}

static bool start_block(Arena *arena, size_t size_bytes) {
    ArenaBlock *block = take_spare(arena, size_bytes);
    if (!block) {
        size_t usual = arena->block ? arena->block->size_bytes * 2 : FIRST_BLOCK_BYTES;
        if (shares_blocks)
            size_bytes = max_size(size_bytes, min_size(usual, LARGEST_KEPT_BLOCK_BYTES));
        block = memory_allocate(arena->memory, sizeof *block + size_bytes);
        if (!block) return false;
        block->size_bytes = size_bytes;
    }
    block->earlier = arena->block;
    arena->block = block;
    arena->used_bytes = 0;
    return true;
}

void *arena_allocate(Arena *arena, size_t count, size_t item_bytes) {
    size_t size_bytes;
    if (multiply_overflows(count, item_bytes, &size_bytes) || size_bytes > SIZE_MAX / 4)
        return NULL;
    size_bytes = align_to_word(size_bytes);
    bool fits = arena->block && size_bytes <= arena->block->size_bytes - arena->used_bytes;
    if (UNLIKELY(!fits) && !start_block(arena, size_bytes)) return NULL;
    void *start = arena->block->bytes + arena->used_bytes;
    arena->used_bytes += size_bytes;
    return start;
}

void *arena_zeroed(Arena *arena, size_t count, size_t item_bytes) {
    void *items = arena_allocate(arena, count, item_bytes);
    return items ? memset(items, 0, count * item_bytes) : NULL;
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t item_bytes) {
    void *copy = arena_allocate(arena, count, item_bytes);
    if (copy && count > 0) memcpy(copy, items, count * item_bytes);
    return copy;
}

char *arena_string(Arena *arena, Bytes text) {
    char *string = arena_allocate(arena, text.length + 1, 1);
    if (!string) return NULL;
    if (text.length > 0) memcpy(string, text.data, text.length);
    string[text.length] = '\0';
    return string;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list values;
    va_start(values, format);
    int length = vsnprintf(NULL, 0, format, values);
    va_end(values);
    char *string = length < 0 ? NULL : arena_allocate(arena, (size_t)length + 1, 1);
    if (!string) return NULL;
    va_start(values, format);
    vsnprintf(string, (size_t)length + 1, format, values);
    va_end(values);
    return string;
}

void *arena_extend(Arena *arena, void *items, size_t count, size_t item_bytes) {
    bool is_full = (count & (count - 1)) == 0; /* capacities are powers of two */
    if (!is_full) return items;
    void *larger = arena_allocate(arena, max_size(count * 2, 1), item_bytes);
    if (larger && count > 0) memcpy(larger, items, count * item_bytes);
    return larger;
}

bool arena_defer(Arena *arena, void (*cleanup)(void *resource), void *resource) {
    ArenaCleanup *entry = arena_allocate(arena, 1, sizeof *entry);
    if (!entry) {
        cleanup(resource);
        return false;
    }
    *entry = (ArenaCleanup){arena->cleanups, cleanup, resource};
    arena->cleanups = entry;
    return true;
}

void arena_rewind(Arena *arena, ArenaMark mark) {
    for (; arena->cleanups != mark.cleanups; arena->cleanups = arena->cleanups->earlier)
        arena->cleanups->cleanup(arena->cleanups->resource);
    while (arena->block != mark.block) {
        ArenaBlock *block = arena->block;
        arena->block = block->earlier;
        if (shares_blocks && block->size_bytes <= LARGEST_KEPT_BLOCK_BYTES) {
            block->earlier = arena->spare;
            arena->spare = block;
        } else {
            free_block(arena, block);
        }
    }
    arena->used_bytes = mark.used_bytes;
}

void arena_release(Arena *arena) {
    arena_reset(arena);
    while (arena->spare) {
        ArenaBlock *block = arena->spare;
        arena->spare = block->earlier;
        free_block(arena, block);
    }
}
