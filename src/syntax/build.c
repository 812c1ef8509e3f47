#include "syntax/build.h"

#include "base/integer.h"

static uint32_t height_of(const Tree *tree) { return tree ? tree->height : 0; }

static uint32_t tallest_of(TreeList list) {
    uint32_t tallest = 0;
    for (uint32_t i = 0; i < list.count; i++)
        tallest = max_u32(tallest, list.items[i]->height);
    return tallest;
}

static uint32_t tallest_key(SortList list) {
    uint32_t tallest = 0;
    for (uint32_t i = 0; i < list.count; i++)
        tallest = max_u32(tallest, list.items[i].value->height);
    return tallest;
}

static uint32_t tallest_in_call(const TreeCall *call) {
    uint32_t tallest = max_u32(tallest_of(call->arguments), tallest_key(call->order));
    tallest = max_u32(tallest, height_of(call->filter));
    if (!call->over) return tallest;
    tallest = max_u32(tallest, tallest_of(call->over->partition));
    tallest = max_u32(tallest, tallest_key(call->over->order));
    return max_u32(tallest, height_of(call->over->preceding));
}

Status build_tree(Parser *parser, size_t start, Tree node, const Tree **out) {
    uint32_t below = node.kind == TREE_CALL ? tallest_in_call(&node.call) : height_of(node.operand);
    node.height = max_u32(node.height, below) + 1;
    node.span = parser_span_from(parser, start);
    TRY(parser_note_height(parser, node.height, token_span(parser->previous)));
    *out = arena_copy(parser->arena, &node, 1, sizeof node);
    return *out ? STATUS_OK : fail_memory(parser->error);
}

Status build_literal(Parser *parser, size_t start, Type type, Value value, const Tree **out) {
    Tree node = {.kind = TREE_LITERAL, .type = type, .literal = value};
    return build_tree(parser, start, node, out);
}

Status build_call(Parser *parser, size_t start, const char *name, TreeList arguments,
                  const Tree **out) {
    Tree node = {.kind = TREE_CALL, .call = {.name = name, .arguments = arguments}};
    return build_tree(parser, start, node, out);
}

Status build_unary(Parser *parser, size_t start, const char *name, const Tree *operand,
                   const Tree **out) {
    TreeList arguments = {0};
    TRY(tree_list_add(parser, &arguments, operand));
    return build_call(parser, start, name, arguments, out);
}

Status tree_list_add(Parser *parser, TreeList *list, const Tree *tree) {
    list->items = arena_extend(parser->arena, list->items, list->count, sizeof(const Tree *));
    if (!list->items) return fail_memory(parser->error);
    list->items[list->count++] = tree;
    return STATUS_OK;
}

Status tree_list_add_literal(Parser *parser, TreeList *list, Type type, Value value) {
    const Tree *literal;
    TRY(build_literal(parser, parser->previous.offset, type, value, &literal));
    return tree_list_add(parser, list, literal);
}

Status tree_list_add_string(Parser *parser, TreeList *list, const char *lasting_text) {
    Value value = value_text(bytes_of(lasting_text));
    return tree_list_add_literal(parser, list, type_of(TYPE_VARCHAR), value);
}

Status tree_list_add_null(Parser *parser, TreeList *list) {
    return tree_list_add_literal(parser, list, type_of(TYPE_NULL), value_null());
}
