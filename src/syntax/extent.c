#include "syntax/extent.h"

#include "base/limits.h"
#include "base/utf8.h"

Token first_token_of_statement(const Grammar *grammar, Bytes text, size_t offset) {
    Token first = token_at(&grammar->lexicon, text, offset);
    while (token_is(first, ";"))
        first = token_at(&grammar->lexicon, text, token_end(first));
    return first;
}

size_t find_statement_end(const Grammar *grammar, Bytes text, Token first) {
    if (token_is(first, ".")) {
        const char *line_end = memchr(first.text.data, '\n', text.length - first.offset);
        return line_end ? (size_t)(line_end - text.data) + 1 : 0;
    }
    Token token = grammar->skip_block ? grammar->skip_block(text, first) : first;
    for (; token.kind != TOKEN_END; token = token_at(&grammar->lexicon, text, token_end(token)))
        if (token_is(token, ";")) return token_end(token);
    return 0;
}

Status check_statement_text(Bytes text, size_t start, Error *error) {
    if (text.length - start > MAX_STATEMENT_BYTES)
        return fail_at(error, ((Span){start, 1}), STATUS_LIMIT,
                       "statement is too long (limit %d MiB)", MAX_STATEMENT_BYTES >> 20);
    for (size_t at = start; at < text.length;) {
        uint32_t code;
        size_t size = utf8_decode((Bytes){text.data + at, text.length - at}, &code);
        if (size == 0)
            return fail_at(error, ((Span){at, 1}), STATUS_SYNTAX,
                           "statement is not valid UTF-8 at byte 0x%02x", (uint8_t)text.data[at]);
        at += size;
    }
    return STATUS_OK;
}

Status parser_init_statement(Parser *parser, const Grammar *grammar, Bytes text, size_t offset,
                             Arena *arena, Error *error) {
    Token first = first_token_of_statement(grammar, text, offset);
    size_t end = find_statement_end(grammar, text, first);
    if (end > 0) text.length = end;
    parser_init(parser, grammar, text, first.offset, arena, error);
    return check_statement_text(text, first.offset, error);
}

Status parser_expect_statement_end(Parser *parser) {
    if (parser->token.kind == TOKEN_END || parser_at(parser, ";")) return STATUS_OK;
    return parser_unexpected(parser, "the end of the statement");
}
