/* Where a statement lies. That is found from its tokens alone, so that its size and encoding are
 * checked before anything is built, and its parser never sees the next one. */
#pragma once

#include "syntax/parser.h"

/* The first token at or after `offset` that is not a ";". */
Token first_token_of_statement(const Grammar *grammar, Bytes text, size_t offset);

/* Where the statement that starts with `first` ends, or 0 if the text stops short of that. */
size_t find_statement_end(const Grammar *grammar, Bytes text, Token first);

/* Refuses a statement, from `start` to the text's end, that is too long or is not UTF-8. */
MUST_USE Status check_statement_text(Bytes text, size_t start, Error *error);

/* Starts a parser whose text ends with the statement at `offset`. */
MUST_USE Status parser_init_statement(Parser *parser, const Grammar *grammar, Bytes text,
                                      size_t offset, Arena *arena, Error *error);

MUST_USE Status parser_expect_statement_end(Parser *parser);
