#include "aggregate/sorted_keys.h"

#include <string.h>

enum { FIRST_BLOCK_KEYS = 4, MOST_BLOCK_KEYS = 256 };

struct KeyBlock {
    uint32_t count;
    uint32_t capacity;
    char keys[];
};

static size_t block_bytes(KeyStorage storage, uint32_t capacity) {
    return sizeof(KeyBlock) + capacity * storage.key_bytes;
}

static char *key_slot(const KeyBlock *block, KeyStorage storage, size_t index) {
    return (char *)block->keys + index * storage.key_bytes;
}

static int128 key_in(const KeyBlock *block, KeyStorage storage, size_t index) {
    const void *slot = key_slot(block, storage, index);
    return storage.key_bytes == sizeof(int64_t) ? *(const int64_t *)slot : *(const int128 *)slot;
}

/* ---- Searching. Which half holds a key cannot be predicted, so these take no branch on it. ----
 */

/* The last block that starts with no more than `key`, or else the first. There is one. */
static size_t find_block(const SortedKeys *keys, KeyStorage storage, int128 key) {
    size_t first = 0;
    for (size_t count = keys->block_count; count > 1; count -= count / 2)
        first += key_in(keys->blocks[first + count / 2], storage, 0) <= key ? count / 2 : 0;
    return first;
}

/* How many of the block's keys are no more than `key`. */
static size_t count_up_to(const KeyBlock *block, KeyStorage storage, int128 key) {
    if (block->count == 0) return 0;
    size_t first = 0;
    for (size_t count = block->count; count > 1; count -= count / 2)
        first += key_in(block, storage, first + count / 2) <= key ? count / 2 : 0;
    return first + (key_in(block, storage, first) <= key);
}

/* ---- Blocks ---- */

/* Puts an empty block at `index`. */
static bool insert_block(SortedKeys *keys, KeyStorage storage, size_t index, uint32_t capacity) {
    KeyBlock **blocks = memory_grow(storage.memory, keys->blocks, &keys->block_capacity,
                                    keys->block_count + 1, sizeof(KeyBlock *));
    if (!blocks) return false;
    keys->blocks = blocks;
    KeyBlock *block = memory_allocate(storage.memory, block_bytes(storage, capacity));
    if (!block) return false;
    *block = (KeyBlock){0, capacity};
    memmove(blocks + index + 1, blocks + index, (keys->block_count++ - index) * sizeof(KeyBlock *));
    blocks[index] = block;
    return true;
}

static void remove_block(SortedKeys *keys, KeyStorage storage, size_t index) {
    KeyBlock **slot = &keys->blocks[index];
    memory_free(storage.memory, *slot, block_bytes(storage, (*slot)->capacity));
    memmove(slot, slot + 1, (--keys->block_count - index) * sizeof(KeyBlock *));
    keys->finger -= index < keys->finger;
}

/* Doubles a full block, or splits it if it may grow no more. */
static bool make_room(SortedKeys *keys, KeyStorage storage, size_t index) {
    KeyBlock *full = keys->blocks[index];
    uint32_t capacity = full->capacity;
    if (capacity < MOST_BLOCK_KEYS) {
        KeyBlock *larger = memory_resize(storage.memory, full, block_bytes(storage, capacity),
                                         block_bytes(storage, 2 * capacity));
        if (!larger) return false;
        larger->capacity *= 2;
        keys->blocks[index] = larger;
        return true;
    }
    if (!insert_block(keys, storage, index + 1, capacity)) return false;
    KeyBlock *upper = keys->blocks[index + 1];
    full->count = upper->count = capacity / 2;
    memcpy(upper->keys, key_slot(full, storage, full->count), upper->count * storage.key_bytes);
    keys->finger += index < keys->finger;
    return true;
}

/* ---- Keys ---- */

bool sorted_keys_add(SortedKeys *keys, KeyStorage storage, int128 key) {
    if (keys->block_count == 0 && !insert_block(keys, storage, 0, FIRST_BLOCK_KEYS)) return false;
    size_t index = find_block(keys, storage, key);
    if (keys->blocks[index]->count == keys->blocks[index]->capacity) {
        if (!make_room(keys, storage, index)) return false;
        index = find_block(keys, storage, key);
    }
    KeyBlock *block = keys->blocks[index];
    size_t place = count_up_to(block, storage, key);
    char *slot = key_slot(block, storage, place);
    memmove(slot + storage.key_bytes, slot, (block->count - place) * storage.key_bytes);
    if (storage.key_bytes == sizeof(int64_t))
        *(int64_t *)slot = (int64_t)key;
    else
        *(int128 *)slot = key;
    block->count++;
    keys->count++;
    keys->before_finger += index < keys->finger;
    return true;
}

void sorted_keys_remove(SortedKeys *keys, KeyStorage storage, int128 key) {
    if (keys->count == 0) return;
    size_t index = find_block(keys, storage, key);
    KeyBlock *block = keys->blocks[index];
    size_t after = count_up_to(block, storage, key);
    if (after == 0 || key_in(block, storage, after - 1) != key) return;
    char *rest = key_slot(block, storage, after);
    memmove(rest - storage.key_bytes, rest, (block->count - after) * storage.key_bytes);
    block->count--;
    keys->count--;
    keys->before_finger -= index < keys->finger;
    if (block->count == 0) remove_block(keys, storage, index);
}

void sorted_keys_point_at(SortedKeys *keys, uint64_t position) {
    while (position < keys->before_finger)
        keys->before_finger -= keys->blocks[--keys->finger]->count;
    while (position - keys->before_finger >= keys->blocks[keys->finger]->count)
        keys->before_finger += keys->blocks[keys->finger++]->count;
}

int128 sorted_keys_at(const SortedKeys *keys, KeyStorage storage, uint64_t position) {
    SortedKeys view = *keys;
    sorted_keys_point_at(&view, position);
    return key_in(view.blocks[view.finger], storage, position - view.before_finger);
}

void sorted_keys_release(SortedKeys *keys, KeyStorage storage) {
    while (keys->block_count > 0)
        remove_block(keys, storage, keys->block_count - 1);
    memory_free(storage.memory, keys->blocks, keys->block_capacity * sizeof(KeyBlock *));
}
