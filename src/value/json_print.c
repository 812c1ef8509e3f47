/* Values to JSON text. */
#include "value/json_text.h"
#include "value/print.h"

static void print_escape(char byte, Buffer *out) {
    static const char hex[] = "0123456789abcdef";
    buffer_append_char(out, '\\');
    switch (byte) {
    case '"':
    case '\\': buffer_append_char(out, byte); break;
    case '\b': buffer_append_char(out, 'b'); break;
    case '\f': buffer_append_char(out, 'f'); break;
    case '\n': buffer_append_char(out, 'n'); break;
    case '\r': buffer_append_char(out, 'r'); break;
    case '\t': buffer_append_char(out, 't'); break;
    default: buffer_append(out, (char[]){'u', '0', '0', hex[byte >> 4], hex[byte & 15]}, 5); break;
    }
}

void json_print_string(Bytes text, Buffer *out) {
    buffer_append_char(out, '"');
    for (;;) {
        size_t plain = json_plain_length(text);
        buffer_append(out, text.data, plain);
        if (plain == text.length) break;
        print_escape(text.data[plain], out);
        text = (Bytes){text.data + plain + 1, text.length - plain - 1};
    }
    buffer_append_char(out, '"');
}

void json_print_compact(Bytes json, Buffer *out) {
    JsonCursor cursor = json_cursor(json);
    for (json_skip_space(&cursor); cursor.at < cursor.end; json_skip_space(&cursor)) {
        Bytes token = {cursor.at, 1};
        if (*cursor.at == '"')
            json_take_value(&cursor, &token);
        else
            cursor.at++;
        buffer_append(out, token.data, token.length);
    }
}

static bool needs_quotes(Type type, const Value *value) {
    if (type_is_floating(type)) return !isfinite(value->real);
    return !type_is_number(type) && type.kind != TYPE_BOOLEAN;
}

void json_print_value(Type type, const Value *value, Buffer *out) {
    if (value->is_null) {
        buffer_append_string(out, "null");
    } else if (type.kind == TYPE_VARCHAR) {
        json_print_string(text_bytes(&value->text), out);
    } else if (type.kind == TYPE_JSON) {
        json_print_compact(text_bytes(&value->text), out);
    } else if (needs_quotes(type, value)) {
        buffer_append_char(out, '"');
        print_value(type, value, out);
        buffer_append_char(out, '"');
    } else {
        print_value(type, value, out);
    }
}
