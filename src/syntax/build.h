/* How rules make nodes. Each is given its span and its height here, so none escapes the limit. */
#pragma once

#include "syntax/parser.h"

/* Copies `node` to the arena. It spans from `start` to the last token passed. A node that holds a
 * query comes with the query's height; any other's is worked out. */
MUST_USE Status build_tree(Parser *parser, size_t start, Tree node, const Tree **out);

MUST_USE Status build_literal(Parser *parser, size_t start, Type type, Value value,
                              const Tree **out);
MUST_USE Status build_call(Parser *parser, size_t start, const char *name, TreeList arguments,
                           const Tree **out);
MUST_USE Status build_unary(Parser *parser, size_t start, const char *name, const Tree *operand,
                            const Tree **out);

MUST_USE Status tree_list_add(Parser *parser, TreeList *list, const Tree *tree);

/* These add a literal that the syntax implies, placed at the last token passed. */
MUST_USE Status tree_list_add_literal(Parser *parser, TreeList *list, Type type, Value value);
MUST_USE Status tree_list_add_string(Parser *parser, TreeList *list, const char *lasting_text);
MUST_USE Status tree_list_add_null(Parser *parser, TreeList *list);
