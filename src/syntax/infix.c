/* What may follow an infix operator. */
#include "syntax/expression.h"

static Status add_operand(Parser *parser, const InfixOperator *infix, TreeList *operands) {
    const Tree *operand;
    TRY(parse_tighter_than(parser, infix->precedence, &operand));
    return tree_list_add(parser, operands, operand);
}

/* Starts a list with the operand on the left and the first on the right. */
static Status parse_pair(Parser *parser, const InfixOperator *infix, const Tree *left,
                         TreeList *operands) {
    *operands = (TreeList){0};
    TRY(tree_list_add(parser, operands, left));
    return add_operand(parser, infix, operands);
}

Status parse_binary(Parser *parser, const InfixOperator *infix, const Tree *left,
                    const Tree **out) {
    TreeList operands;
    TRY(parse_pair(parser, infix, left, &operands));
    return build_call(parser, left->span.offset, infix->call, operands, out);
}

Status parse_chain(Parser *parser, const InfixOperator *infix, const Tree *left, const Tree **out) {
    TreeList operands;
    TRY(parse_pair(parser, infix, left, &operands));
    while (parser_accept(parser, infix->spelling))
        TRY(add_operand(parser, infix, &operands));
    return build_call(parser, left->span.offset, infix->call, operands, out);
}

static Status parse_test(Parser *parser, const InfixOperator *infix, const Tree *left,
                         const Tree **out) {
    size_t start = left->span.offset;
    if (parser_accept(parser, "NULL") || parser_accept(parser, "UNKNOWN"))
        return build_unary(parser, start, "is_null", left, out);
    if (parser_accept(parser, "TRUE")) return build_unary(parser, start, "is_true", left, out);
    if (parser_accept(parser, "FALSE")) return build_unary(parser, start, "is_false", left, out);
    if (!parser_accept(parser, "DISTINCT"))
        return parser_unexpected(parser, "NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM");
    TRY(parser_expect(parser, "FROM"));
    TreeList operands;
    TRY(parse_pair(parser, infix, left, &operands));
    return build_call(parser, start, "is_distinct_from", operands, out);
}

Status parse_is(Parser *parser, const InfixOperator *infix, const Tree *left, const Tree **out) {
    bool negated = parser_accept(parser, "NOT");
    TRY(parse_test(parser, infix, left, out));
    return negated ? build_unary(parser, left->span.offset, "not", *out, out) : STATUS_OK;
}

Status parse_between(Parser *parser, const InfixOperator *infix, const Tree *left,
                     const Tree **out) {
    bool symmetric = !token_is(parser_peek(parser), "AND") && parser_accept(parser, "SYMMETRIC");
    TreeList operands;
    TRY(parse_pair(parser, infix, left, &operands));
    TRY(parser_expect(parser, "AND"));
    TRY(add_operand(parser, infix, &operands));
    const char *name = symmetric ? "between_symmetric" : infix->call;
    return build_call(parser, left->span.offset, name, operands, out);
}

Status parse_in(Parser *parser, const InfixOperator *infix, const Tree *left, const Tree **out) {
    if (parser_at(parser, "(") && parser->grammar->at_subquery(parser))
        return parse_subquery(parser, left->span.offset, TREE_IN_QUERY, left, out);
    TreeList operands = {0};
    TRY(tree_list_add(parser, &operands, left));
    TRY(parser_expect(parser, "("));
    do {
        TRY(parse_argument(parser, &operands));
    } while (parser_accept(parser, ","));
    TRY(parser_close_list(parser));
    return build_call(parser, left->span.offset, infix->call, operands, out);
}

Status parse_like(Parser *parser, const InfixOperator *infix, const Tree *left, const Tree **out) {
    TreeList operands;
    TRY(parse_pair(parser, infix, left, &operands));
    if (parser_accept(parser, "ESCAPE")) TRY(add_operand(parser, infix, &operands));
    return build_call(parser, left->span.offset, infix->call, operands, out);
}
