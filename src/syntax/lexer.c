#include "syntax/lexer.h"

#include "base/name.h"

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

static char byte_at(Bytes text, size_t at) { return (char)(at < text.length ? text.data[at] : 0); }

static bool has_pair(Bytes text, size_t at, const char pair[2]) {
    return byte_at(text, at) == pair[0] && byte_at(text, at + 1) == pair[1];
}

static bool is_space(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }
static bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

/* Every character beyond ASCII counts as a letter. */
static bool is_letter(char byte) {
    char lower = ascii_lower(byte);
    return (lower >= 'a' && lower <= 'z') || byte == '_' || byte == '$' || (uint8_t)byte >= 0x80;
}

static size_t skip_digits(Bytes text, size_t at) {
    while (is_digit(byte_at(text, at)))
        at++;
    return at;
}

static size_t skip_word(Bytes text, size_t at) {
    while (is_letter(byte_at(text, at)) || is_digit(byte_at(text, at)))
        at++;
    return at;
}

static size_t skip_number(Bytes text, size_t at) {
    at = skip_digits(text, at);
    if (byte_at(text, at) == '.') at = skip_digits(text, at + 1);
    if (ascii_lower(byte_at(text, at)) != 'e') return at;
    size_t exponent = at + 1;
    if (byte_at(text, exponent) == '+' || byte_at(text, exponent) == '-') exponent++;
    return is_digit(byte_at(text, exponent)) ? skip_digits(text, exponent) : at;
}

/* Returns `at` itself if there is no comment, or one that is never closed. */
static size_t skip_comment(const Lexicon *lexicon, Bytes text, size_t at) {
    if (has_pair(text, at, "--") || (lexicon->has_slash_comments && has_pair(text, at, "//"))) {
        const char *line_end = memchr(text.data + at, '\n', text.length - at);
        return line_end ? (size_t)(line_end - text.data) : text.length;
    }
    if (!has_pair(text, at, "/*")) return at;
    for (size_t end = at + 2; end < text.length; end++)
        if (has_pair(text, end, "*/")) return end + 2;
    return at;
}

static size_t skip_space_and_comments(const Lexicon *lexicon, Bytes text, size_t at) {
    size_t mark_bytes = strlen(BYTE_ORDER_MARK);
    if (at == 0 && text.length >= mark_bytes && memcmp(text.data, BYTE_ORDER_MARK, mark_bytes) == 0)
        at = mark_bytes;
    for (;;) {
        while (is_space(byte_at(text, at)))
            at++;
        size_t after = skip_comment(lexicon, text, at);
        if (after == at) return at;
        at = after;
    }
}

static Token token_between(TokenKind kind, Bytes text, size_t start, size_t end) {
    return (Token){kind, {text.data + start, end - start}, start};
}

static bool is_escape(const Lexicon *lexicon, TokenKind kind, char byte) {
    return byte == '\\' && lexicon->has_escapes && kind == TOKEN_STRING;
}

static Token quoted_token(const Lexicon *lexicon, TokenKind kind, Bytes text, size_t start) {
    char quote = text.data[start];
    for (size_t at = start + 1; at < text.length; at++) {
        if (text.data[at] == quote && byte_at(text, at + 1) != quote)
            return token_between(kind, text, start, at + 1);
        if (text.data[at] == quote || is_escape(lexicon, kind, text.data[at])) at++;
    }
    return token_between(TOKEN_UNCLOSED, text, start, text.length);
}

static Token number_token(const Lexicon *lexicon, Bytes text, size_t start) {
    size_t end = skip_number(text, start);
    if (lexicon->number_suffixes && skip_word(text, end) == end + 1)
        end += strchr(lexicon->number_suffixes, ascii_lower(text.data[end])) != NULL;
    if (!is_letter(byte_at(text, end))) return token_between(TOKEN_NUMBER, text, start, end);
    return token_between(TOKEN_BAD_NUMBER, text, start, skip_word(text, end));
}

static Token symbol_token(const Lexicon *lexicon, Bytes text, size_t start) {
    static const char *const pairs[] = {"<=", ">=", "<>", "!=", "||", "=>", "::"};
    for (size_t i = 0; i < LENGTH(pairs); i++)
        if (has_pair(text, start, pairs[i]))
            return token_between(TOKEN_SYMBOL, text, start, start + 2);
    for (const char *const *pair = lexicon->pairs; pair && *pair; pair++)
        if (has_pair(text, start, *pair))
            return token_between(TOKEN_SYMBOL, text, start, start + 2);
    return token_between(TOKEN_SYMBOL, text, start, start + 1);
}

Token token_at(const Lexicon *lexicon, Bytes text, size_t offset) {
    size_t start = skip_space_and_comments(lexicon, text, offset);
    if (start == text.length) return token_between(TOKEN_END, text, start, start);
    char first = text.data[start];
    if (is_letter(first)) return token_between(TOKEN_WORD, text, start, skip_word(text, start));
    if (is_digit(first) || (first == '.' && is_digit(byte_at(text, start + 1))))
        return number_token(lexicon, text, start);
    if (first == '\'' || (first == '"' && lexicon->has_double_quoted_text))
        return quoted_token(lexicon, TOKEN_STRING, text, start);
    if (first == '"' || first == '`') return quoted_token(lexicon, TOKEN_QUOTED_NAME, text, start);
    if (has_pair(text, start, "/*")) return token_between(TOKEN_UNCLOSED, text, start, text.length);
    return symbol_token(lexicon, text, start);
}

bool token_is(Token token, const char *spelling) {
    return (token.kind == TOKEN_WORD || token.kind == TOKEN_SYMBOL) &&
           name_matches(token.text, spelling);
}

/* What a backslash and `byte` stand for, or 0 if both stay as they are, as a pattern's \d must. */
static char unescaped(char byte) {
    static const char written[] = "ntrbf\\'\"";
    static const char meant[] = "\n\t\r\b\f\\'\"";
    const char *found = strchr(written, byte);
    return (char)(found ? meant[found - written] : 0);
}

size_t token_unquote(const Lexicon *lexicon, Token token, char *out) {
    char quote = token.text.data[0];
    size_t length = 0;
    for (size_t at = 1; at + 1 < token.text.length; at++) {
        char byte = token.text.data[at];
        if (is_escape(lexicon, token.kind, byte) && unescaped(token.text.data[at + 1]))
            byte = unescaped(token.text.data[++at]);
        else if (byte == quote)
            at++;
        out[length++] = byte;
    }
    return length;
}
