#include "aggregate/sorted_keys.h"

#include <string.h>

enum { FIRST_LEAF_KEYS = 4, MOST_LEAF_KEYS = 128, MOST_CHILDREN = 32, CACHE_LINE_BYTES = 64 };

typedef struct {
    uint32_t count;
    uint32_t capacity;
    char keys[];
} Leaf;

typedef struct {
    int128 least;
    uint64_t key_count;
    void *node;
} Child;

typedef struct {
    uint32_t count;
    Child children[MOST_CHILDREN];
} Branch;

/* ---- Leaves ---- */

static size_t leaf_bytes(KeyStorage storage, uint32_t capacity) {
    return sizeof(Leaf) + capacity * storage.key_bytes;
}

static char *key_slot(const Leaf *leaf, KeyStorage storage, size_t index) {
    return (char *)leaf->keys + index * storage.key_bytes;
}

static int128 key_in(const Leaf *leaf, KeyStorage storage, size_t index) {
    const void *slot = key_slot(leaf, storage, index);
    return storage.key_bytes == sizeof(int64_t) ? *(const int64_t *)slot : *(const int128 *)slot;
}

/* How many of its keys are no more than `key`. */
static size_t count_up_to(const Leaf *leaf, KeyStorage storage, int128 key) {
    if (leaf->count == 0) return 0;
    size_t first = 0;
    for (size_t count = leaf->count; count > 1; count -= count / 2)
        first += (key_in(leaf, storage, first + count / 2) <= key) * (count / 2);
    return first + (key_in(leaf, storage, first) <= key);
}

/* Makes a leaf, or doubles one. */
static bool grow_leaf(void **node, KeyStorage storage) {
    const Leaf *old = *node;
    Leaf header = old ? (Leaf){old->count, 2 * old->capacity} : (Leaf){0, FIRST_LEAF_KEYS};
    Leaf *leaf = memory_resize(storage.memory, *node, leaf_bytes(storage, header.capacity / 2),
                               leaf_bytes(storage, header.capacity));
    if (!leaf) return false;
    *leaf = header;
    *node = leaf;
    return true;
}

static bool add_to_leaf(void **node, KeyStorage storage, int128 key) {
    Leaf *leaf = *node;
    if ((!leaf || leaf->count == leaf->capacity) && !grow_leaf(node, storage)) return false;
    leaf = *node;
    size_t place = count_up_to(leaf, storage, key);
    char *slot = key_slot(leaf, storage, place);
    memmove(slot + storage.key_bytes, slot, (leaf->count++ - place) * storage.key_bytes);
    if (storage.key_bytes == sizeof(int64_t))
        *(int64_t *)slot = (int64_t)key;
    else
        *(int128 *)slot = key;
    return true;
}

static bool remove_from_leaf(Leaf *leaf, KeyStorage storage, int128 key) {
    size_t after = count_up_to(leaf, storage, key);
    if (after == 0 || key_in(leaf, storage, after - 1) != key) return false;
    char *rest = key_slot(leaf, storage, after);
    memmove(rest - storage.key_bytes, rest, (leaf->count-- - after) * storage.key_bytes);
    return true;
}

/* ---- Nodes of either kind: a leaf has height 0 ---- */

static int128 least_of(const void *node, uint32_t height, KeyStorage storage) {
    return height > 0 ? ((const Branch *)node)->children[0].least : key_in(node, storage, 0);
}

static bool is_full(const void *node, uint32_t height, uint64_t key_count) {
    return height > 0 ? ((const Branch *)node)->count == MOST_CHILDREN
                      : key_count == MOST_LEAF_KEYS;
}

static void free_node(void *node, uint32_t height, KeyStorage storage) {
    if (height == 0) {
        memory_free(storage.memory, node, leaf_bytes(storage, ((Leaf *)node)->capacity));
        return;
    }
    Branch *branch = node;
    for (uint32_t index = 0; index < branch->count; index++)
        free_node(branch->children[index].node, height - 1, storage);
    memory_free(storage.memory, branch, sizeof *branch);
}

/* These two move the upper half of a full node to a new one, which is NULL if memory has run out.
 */
static Child split_leaf(Leaf *full, KeyStorage storage) {
    Leaf *upper = memory_allocate(storage.memory, leaf_bytes(storage, MOST_LEAF_KEYS));
    if (!upper) return (Child){0};
    full->count /= 2;
    *upper = *full;
    memcpy(upper->keys, key_slot(full, storage, full->count), upper->count * storage.key_bytes);
    return (Child){key_in(upper, storage, 0), upper->count, upper};
}

static Child split_branch(Branch *full, KeyStorage storage) {
    Branch *upper = memory_allocate(storage.memory, sizeof *upper);
    if (!upper) return (Child){0};
    upper->count = full->count /= 2;
    memcpy(upper->children, full->children + full->count, upper->count * sizeof(Child));
    uint64_t key_count = 0;
    for (uint32_t index = 0; index < upper->count; index++)
        key_count += upper->children[index].key_count;
    return (Child){upper->children[0].least, key_count, upper};
}

/* ---- Branches ---- */

/* The last child that starts with no more than `key`, or else the first. */
static Child *child_for(Branch *branch, int128 key) {
    size_t first = 0;
    for (size_t count = branch->count; count > 1; count -= count / 2)
        first += (branch->children[first + count / 2].least <= key) * (count / 2);
    return &branch->children[first];
}

/* In a large tree a node is seldom in the cache, and fetching all of it at once takes less time
 * than missing at each step of a search. */
static ALWAYS_INLINE void prefetch_node(const Child *child, uint32_t height, KeyStorage storage) {
    size_t size_bytes = height > 0 ? sizeof(Branch) : child->key_count * storage.key_bytes;
    for (size_t at = 0; at < size_bytes; at += CACHE_LINE_BYTES)
        prefetch((const char *)child->node + at);
}

static size_t bytes_after(const Branch *branch, const Child *child) {
    return (size_t)(branch->children + branch->count - (child + 1)) * sizeof *child;
}

/* The node is not full. Full ones are split on the way down, so there is always room above. */
static bool add_beneath(void **node, uint32_t height, KeyStorage storage, int128 key) {
    if (height == 0) return add_to_leaf(node, storage, key);
    Branch *branch = *node;
    Child *child = child_for(branch, key);
    prefetch_node(child, height - 1, storage);
    if (is_full(child->node, height - 1, child->key_count)) {
        Child upper =
            height > 1 ? split_branch(child->node, storage) : split_leaf(child->node, storage);
        if (!upper.node) return false;
        memmove(child + 2, child + 1, bytes_after(branch, child));
        branch->count++;
        child[0].key_count -= upper.key_count;
        child[1] = upper;
        child += upper.least <= key;
    }
    if (!add_beneath(&child->node, height - 1, storage, key)) return false;
    child->key_count++;
    if (key < child->least) child->least = key;
    return true;
}

/* Returns whether the key was there. */
static bool remove_beneath(void *node, uint32_t height, KeyStorage storage, int128 key) {
    if (height == 0) return remove_from_leaf(node, storage, key);
    Branch *branch = node;
    Child *child = child_for(branch, key);
    prefetch_node(child, height - 1, storage);
    if (!remove_beneath(child->node, height - 1, storage, key)) return false;
    if (--child->key_count > 0) {
        child->least = least_of(child->node, height - 1, storage);
        return true;
    }
    free_node(child->node, height - 1, storage);
    memmove(child, child + 1, bytes_after(branch, child));
    branch->count--;
    return true;
}

/* ---- The whole ---- */

bool sorted_keys_add(SortedKeys *keys, KeyStorage storage, int128 key) {
    if (is_full(keys->root, keys->height, keys->count)) {
        Branch *root = memory_allocate(storage.memory, sizeof *root);
        if (!root) return false;
        root->count = 1;
        root->children[0] =
            (Child){least_of(keys->root, keys->height, storage), keys->count, keys->root};
        keys->root = root;
        keys->height++;
    }
    if (!add_beneath(&keys->root, keys->height, storage, key)) return false;
    keys->count++;
    return true;
}

void sorted_keys_remove(SortedKeys *keys, KeyStorage storage, int128 key) {
    if (!keys->root || !remove_beneath(keys->root, keys->height, storage, key)) return;
    keys->count--;
    for (; keys->height > 0 && ((Branch *)keys->root)->count == 1; keys->height--) {
        Branch *root = keys->root;
        keys->root = root->children[0].node;
        memory_free(storage.memory, root, sizeof *root);
    }
}

int128 sorted_keys_at(const SortedKeys *keys, KeyStorage storage, uint64_t position) {
    const void *node = keys->root;
    for (uint32_t height = keys->height; height > 0; height--) {
        const Child *child = ((const Branch *)node)->children;
        for (; position >= child->key_count; child++)
            position -= child->key_count;
        node = child->node;
    }
    return key_in(node, storage, position);
}

void sorted_keys_release(SortedKeys *keys, KeyStorage storage) {
    if (keys->root) free_node(keys->root, keys->height, storage);
}
