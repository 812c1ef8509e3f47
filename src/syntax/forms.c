#include "syntax/forms.h"

#include "base/name.h"
#include "syntax/call.h"
#include "syntax/expression.h"
#include "syntax/literal.h"

size_t form_open(Parser *parser) {
    size_t start = parser->token.offset;
    parser_advance(parser);
    parser_advance(parser);
    return start;
}

Status form_close(Parser *parser, size_t start, const char *name, TreeList arguments,
                  const Tree **out) {
    TRY(parser_expect(parser, ")"));
    return build_call(parser, start, name, arguments, out);
}

static Status parse_argument_after(Parser *parser, const char *phrase, TreeList *arguments) {
    TRY(parser_expect(parser, phrase));
    return parse_argument(parser, arguments);
}

/* ---- Conditions and conversions ---- */

Status parse_case(Parser *parser, const Tree **out) {
    size_t start = parser->token.offset;
    parser_advance(parser);
    TreeList arguments = {0};
    bool has_subject = !parser_at(parser, "WHEN");
    if (has_subject) TRY(parse_argument(parser, &arguments));
    TRY(parser_expect(parser, "WHEN"));
    do {
        TRY(parse_argument(parser, &arguments));
        TRY(parse_argument_after(parser, "THEN", &arguments));
    } while (parser_accept(parser, "WHEN"));
    if (parser_accept(parser, "ELSE"))
        TRY(parse_argument(parser, &arguments));
    else
        TRY(tree_list_add_null(parser, &arguments));
    TRY(parser_expect(parser, "END"));
    return build_call(parser, start, has_subject ? "case_of" : "case", arguments, out);
}

Status parse_cast(Parser *parser, const Tree **out) {
    Tree node = {.kind = parser_at(parser, "TRY_CAST") ? TREE_TRY_CAST : TREE_CAST};
    size_t start = form_open(parser);
    TRY(parse_expression(parser, &node.operand));
    TRY(parser_expect(parser, "AS"));
    TRY(parse_type(parser, &node.type));
    TRY(parser_expect(parser, ")"));
    return build_tree(parser, start, node, out);
}

Status parse_exists(Parser *parser, const Tree **out) {
    parser_advance(parser);
    return parse_subquery(parser, parser->previous.offset, TREE_EXISTS, NULL, out);
}

/* ---- Times ---- */

Status parse_niladic(Parser *parser, const Tree **out) {
    if (token_is(parser_peek(parser), "(")) return parse_call(parser, out);
    Name name;
    TRY(parser_take_text(parser, &name));
    return build_call(parser, name.span.offset, name.text, (TreeList){0}, out);
}

/* Which units there are is for the function to say. */
static Status parse_unit(Parser *parser, TreeList *arguments) {
    if (parser->token.kind != TOKEN_WORD && parser->token.kind != TOKEN_STRING)
        return parser_unexpected(parser, "a unit of time");
    Name unit;
    TRY(parser_take_text(parser, &unit));
    return tree_list_add_string(parser, arguments, unit.text);
}

Status parse_extract(Parser *parser, const Tree **out) {
    size_t start = form_open(parser);
    TreeList arguments = {0};
    TRY(parse_unit(parser, &arguments));
    TRY(parse_argument_after(parser, "FROM", &arguments));
    return form_close(parser, start, "extract", arguments, out);
}

Status parse_rounding(Parser *parser, const Tree **out) {
    bool is_floor = parser_at(parser, "FLOOR");
    size_t start = form_open(parser);
    const Tree *value;
    TRY(parse_expression(parser, &value));
    TreeList arguments = {0};
    const char *name = is_floor ? "floor" : "ceil";
    if (parser_accept(parser, "TO")) {
        name = is_floor ? "floor_to" : "ceil_to";
        TRY(parse_unit(parser, &arguments));
    }
    TRY(tree_list_add(parser, &arguments, value));
    return form_close(parser, start, name, arguments, out);
}

Status parse_call_with_unit(Parser *parser, const Tree **out) {
    const char *name = parser_at(parser, "TIMESTAMPADD") ? "timestampadd" : "timestampdiff";
    size_t start = form_open(parser);
    TreeList arguments = {0};
    TRY(parse_unit(parser, &arguments));
    TRY(parse_argument_after(parser, ",", &arguments));
    TRY(parse_argument_after(parser, ",", &arguments));
    return form_close(parser, start, name, arguments, out);
}

/* ---- Text ---- */

Status parse_substring(Parser *parser, const Tree **out) {
    size_t start = form_open(parser);
    TreeList arguments = {0};
    TRY(parse_expressions(parser, &arguments));
    if (arguments.count == 1) {
        TRY(parse_argument_after(parser, "FROM", &arguments));
        if (parser_accept(parser, "FOR")) TRY(parse_argument(parser, &arguments));
    }
    return form_close(parser, start, "substring", arguments, out);
}

static int precedence_of(const Parser *parser, const char *spelling) {
    for (const InfixOperator *infix = parser->grammar->infixes; infix->spelling; infix++)
        if (name_equal(infix->spelling, spelling)) return infix->precedence;
    return 0;
}

Status parse_position(Parser *parser, const Tree **out) {
    size_t start = form_open(parser);
    const Tree *needle;
    TRY(parse_tighter_than(parser, precedence_of(parser, "IN"), &needle));
    TreeList arguments = {0};
    TRY(tree_list_add(parser, &arguments, needle));
    TRY(parse_argument_after(parser, "IN", &arguments));
    if (parser_accept(parser, "FROM")) TRY(parse_argument(parser, &arguments));
    return form_close(parser, start, "position", arguments, out);
}

/* Returns the function that trims the stated side. Before an operator or ")" the word is a name. */
static const char *accept_trim_side(Parser *parser) {
    Token next = parser_peek(parser);
    if (next.kind == TOKEN_SYMBOL && !token_is(next, "(")) return "btrim";
    if (parser_accept(parser, "LEADING")) return "ltrim";
    if (parser_accept(parser, "TRAILING")) return "rtrim";
    parser_accept(parser, "BOTH");
    return "btrim";
}

Status parse_trimming(Parser *parser, const Tree **out) {
    size_t start = form_open(parser);
    const char *name = accept_trim_side(parser);
    parser_accept(parser, "FROM");
    const Tree *first;
    TRY(parse_expression(parser, &first));

    /* Before FROM, the first expression is the characters to remove. Otherwise it is the text. */
    TreeList arguments = {0};
    if (parser_accept(parser, "FROM")) TRY(parse_argument(parser, &arguments));
    TRY(tree_list_add(parser, &arguments, first));
    if (arguments.count == 1 && parser_accept(parser, ",")) TRY(parse_argument(parser, &arguments));
    return form_close(parser, start, name, arguments, out);
}
