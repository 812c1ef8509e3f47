#include "language/dialect.h"
#include "language/sql/parse.h"

static bool owns(const Parser *parser) { return parser->token.kind == TOKEN_UNCLOSED; }

static Status parse(Parser *parser, const void **tree) {
    *tree = NULL;
    return parser_unexpected(parser, "a statement");
}

const Dialect ESPER_DIALECT = {"esper", ".epl", &SQL_GRAMMAR, owns, .parse = parse};
