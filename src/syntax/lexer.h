/* Text to tokens. The lexer keeps no state and cannot fail: what is not a proper token comes back
 * as a token of a kind that no rule accepts, and the parser words the error. */
#pragma once

#include "base/error.h"

typedef enum {
    TOKEN_END,
    TOKEN_WORD,        /* a keyword or a bare name */
    TOKEN_QUOTED_NAME, /* "x" or `x` */
    TOKEN_STRING,
    TOKEN_NUMBER, /* without a sign */
    TOKEN_SYMBOL,
    TOKEN_UNCLOSED,   /* a quote or comment that runs to the end of the text */
    TOKEN_BAD_NUMBER, /* digits that run into letters */
} TokenKind;

typedef struct {
    TokenKind kind;
    Bytes text; /* as written, with any quotes */
    size_t offset;
} Token;

/* Where a language's tokens differ from SQL's. */
typedef struct {
    bool has_slash_comments;     /* from // to the end of the line */
    bool has_double_quoted_text; /* "x" is a string, not a name */
    bool has_escapes;            /* in a string, a backslash escapes the next character */
    const char *number_suffixes; /* lower-case letters, of which one may end a number; optional */
    const char *const *pairs;    /* further symbols of two characters, ending in NULL; optional */
} Lexicon;

static inline size_t token_end(Token token) { return token.offset + token.text.length; }
static inline Span token_span(Token token) { return (Span){token.offset, token.text.length}; }

/* The first token at or after `offset`, past any space and comments. */
Token token_at(const Lexicon *lexicon, Bytes text, size_t offset);

/* Whether it is that keyword, in any case, or that symbol. */
bool token_is(Token token, const char *spelling);

/* Writes what a string or quoted name stands for to `out`, which has room for the token's text, and
 * returns its length. */
size_t token_unquote(const Lexicon *lexicon, Token token, char *out);
