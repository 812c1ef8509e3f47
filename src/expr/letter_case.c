/* UPPER, LOWER and INITCAP map one code point to one, whatever the locale. ASCII is done here, and
 * the rest by utf8proc. */
#include "expr/characters.h"
#include "expr/invocation.h"

typedef enum { TO_UPPER, TO_LOWER, TO_INITIAL_CAPITALS } LetterCase;

#ifdef WEIR_HAVE_UTF8PROC
#include <utf8proc.h>

/* Writes a character that is not ASCII, and says whether it is part of a word. */
static Status write_recased(Invocation *call, uint32_t code, bool to_upper, bool *in_word) {
    utf8proc_int32_t point = (utf8proc_int32_t)code;
    utf8proc_category_t category = utf8proc_category(point);
    *in_word = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ND;
    code = (uint32_t)(to_upper ? utf8proc_toupper(point) : utf8proc_tolower(point));
    char bytes[UTF8_MAX_BYTES];
    write_text(call, (Bytes){bytes, utf8_encode(code, bytes)});
    return STATUS_OK;
}

#else

static Status write_recased(Invocation *call, uint32_t code, bool to_upper, bool *in_word) {
    *in_word = false;
    Status status = fail(call->error, STATUS_UNSUPPORTED,
                         "cannot put U+%04X in %s case: this build has no utf8proc", code,
                         to_upper ? "upper" : "lower");
    error_hint(call->error, "Install libutf8proc-dev and build Weir again.");
    return status;
}

#endif

static bool is_letter_or_digit(char byte) {
    return ascii_lower(byte) != ascii_upper(byte) || (byte >= '0' && byte <= '9');
}

/* Writes all of the text in one pass, unless some of it is not ASCII. */
static bool write_ascii_recased(Bytes text, bool to_upper, Buffer *out) {
    char *restrict room = buffer_reserve(out, text.length);
    if (!room) return false;
    uint8_t all_bits = 0;
    for (size_t at = 0; at < text.length; at++) {
        all_bits |= (uint8_t)text.data[at];
        room[at] = (char)(to_upper ? ascii_upper(text.data[at]) : ascii_lower(text.data[at]));
    }
    if (all_bits >= 0x80) return false;
    out->length += text.length;
    return true;
}

static Status recase(Invocation *call) {
    LetterCase wanted = call->expr->function->variant;
    if (wanted != TO_INITIAL_CAPITALS &&
        write_ascii_recased(text_argument(call, 0), wanted == TO_UPPER, call->text))
        return yield_written(call);

    bool in_word = false;
    for (Bytes rest = text_argument(call, 0); rest.length > 0;) {
        bool to_upper = wanted == TO_UPPER || (wanted == TO_INITIAL_CAPITALS && !in_word);
        char byte = rest.data[0];
        uint32_t code = 0;
        size_t size = (uint8_t)byte < 0x80 ? 1 : utf8_decode(rest, &code);
        if (size > 1) {
            TRY(write_recased(call, code, to_upper, &in_word));
        } else {
            buffer_append_char(call->text,
                               (char)(to_upper ? ascii_upper(byte) : ascii_lower(byte)));
            in_word = is_letter_or_digit(byte);
        }
        rest = bytes_from(rest, size > 1 ? size : 1);
    }
    return yield_written(call);
}

const Function letter_case_functions[] = {
    {"upper", {ARG_TEXT}, TYPE_VARCHAR, .variant = TO_UPPER, .row = recase},
    {"lower", {ARG_TEXT}, TYPE_VARCHAR, .variant = TO_LOWER, .row = recase},
    {"initcap", {ARG_TEXT}, TYPE_VARCHAR, .variant = TO_INITIAL_CAPITALS, .row = recase},
    {0},
};
