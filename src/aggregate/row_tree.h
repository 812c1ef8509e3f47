/* The rows of a group, kept whole as a method's state: the aggregate's arguments and order keys,
 * and the number of each row's arrival.
 *
 * It is an AVL tree, ordered by those values in turn and then by number. Each node also knows the
 * earliest and latest rows beneath it. So finding the least, greatest, first or last row, and
 * taking any row back, all take logarithmic time. */
#pragma once

#include "aggregate/aggregate.h"

typedef struct KeptRow KeptRow;

typedef enum { SIDE_LESS, SIDE_GREATER } Side;

struct KeptRow {
    KeptRow *children[2]; /* by Side */
    const KeptRow *earliest;
    const KeptRow *latest;
    uint64_t number;
    int height;
    Value values[]; /* their long texts follow them, in the same block */
};

typedef struct {
    KeptRow *root;
    size_t count;
} RowTree;

/* Of the rows with the least or greatest first value, the earliest. The tree is not empty. */
const KeptRow *row_tree_extreme(const MethodContext *context, const RowTree *tree, Side side);

/* Writes all the rows to `out`, in the tree's order. */
void row_tree_list(const RowTree *tree, const KeptRow **out);

/* Orders two rows by their first `width` values. */
int kept_values_compare(const MethodContext *context, const Value *a, const Value *b,
                        uint32_t width);

/* These fit the fields of a Method. Under DISTINCT, a repeat is kept only if it may be needed. */
MUST_USE Status row_tree_add(const MethodContext *context, const MethodRows *rows, Error *error);
MUST_USE Status row_tree_remove(const MethodContext *context, const MethodRows *rows, Error *error);
MUST_USE Status row_tree_merge(const MethodContext *context, void *target, const void *source,
                               Error *error);
void row_tree_save(const MethodContext *context, const void *state, Buffer *out);
MUST_USE Status row_tree_restore(const MethodContext *context, void *state, Reader *in,
                                 Error *error);
void row_tree_release(const MethodContext *context, void *state);
