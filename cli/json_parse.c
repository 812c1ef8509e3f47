#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "json.h"
#include "report.h"
#include "text.h"

enum { MAX_DEPTH = 512 };

void json_free(Json *json) {
    while (json) {
        Json *next = json->next;
        json_free(json->first);
        free(json->name);
        free(json->text);
        free(json);
        json = next;
    }
}

static bool accept(const char **at, char byte) {
    *at += strspn(*at, " \t\r\n");
    if (**at != byte) return false;
    ++*at;
    return true;
}

/* ---- Strings ---- */

static bool read_code_unit(const char **at, unsigned long *unit) {
    if (strncmp(*at, "\\u", 2) != 0 || strspn(*at + 2, "0123456789abcdefABCDEF") < 4) return false;
    char digits[5] = {0};
    memcpy(digits, *at + 2, 4);
    *unit = strtoul(digits, NULL, 16);
    *at += 6;
    return true;
}

/* U+0000 takes two bytes, so that the text stays a C string. */
static void append_utf8(Text *text, unsigned long code) {
    static const unsigned char leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    int extra = (code == 0 || code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (int i = extra; i >= 0; i--) {
        unsigned long bits = code >> (6 * i);
        char byte = (char)(i == extra ? leads[extra] | bits : 0x80 | (bits & 0x3f));
        text_append(text, &byte, 1);
    }
}

static bool read_escape(const char **at, Text *text) {
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    unsigned long code;
    unsigned long low;
    if (read_code_unit(at, &code)) {
        if (code >= 0xd800 && code < 0xdc00 && read_code_unit(at, &low))
            code = 0x10000 + ((code & 0x3ff) << 10) + (low & 0x3ff);
        append_utf8(text, code);
        return true;
    }
    const char *letter = (*at)[1] ? strchr(letters, (*at)[1]) : NULL;
    if (!letter) return false;
    text_append(text, &meanings[letter - letters], 1);
    *at += 2;
    return true;
}

/* From just after the opening quote. */
static bool read_string(const char **at, char **out) {
    Text text = {0};
    do {
        size_t plain = strcspn(*at, "\"\\");
        text_append(&text, *at, plain);
        *at += plain;
    } while (**at == '\\' && read_escape(at, &text));
    *out = text.data;
    return accept(at, '"');
}

/* ---- Values ---- */

static bool read_bare(const char **at, Json *json) {
    size_t length = strcspn(*at, ",]} \t\r\n");
    json->text = must(strndup(*at, length));
    *at += length;
    if (json->text[0] != '-' && !isdigit((unsigned char)json->text[0])) {
        json->kind = JSON_WORD;
        return strcmp(json->text, "null") == 0 || strcmp(json->text, "true") == 0 ||
               strcmp(json->text, "false") == 0;
    }
    char *end;
    strtod(json->text, &end);
    json->kind = JSON_NUMBER;
    return *end == '\0';
}

static bool read_value(const char **at, Json *json, int depth);

static bool read_items(const char **at, Json *json, JsonKind kind, int depth) {
    char closer = kind == JSON_OBJECT ? '}' : ']';
    json->kind = kind;
    if (accept(at, closer)) return true;
    Json **link = &json->first;
    do {
        Json *item = *link = must(calloc(1, sizeof *item));
        link = &item->next;
        if (kind == JSON_OBJECT &&
            !(accept(at, '"') && read_string(at, &item->name) && accept(at, ':')))
            return false;
        if (!read_value(at, item, depth + 1)) return false;
    } while (accept(at, ','));
    return accept(at, closer);
}

static bool read_value(const char **at, Json *json, int depth) {
    if (depth > MAX_DEPTH) return false;
    if (accept(at, '{')) return read_items(at, json, JSON_OBJECT, depth);
    if (accept(at, '[')) return read_items(at, json, JSON_ARRAY, depth);
    if (!accept(at, '"')) return read_bare(at, json);
    json->kind = JSON_STRING;
    return read_string(at, &json->text);
}

Json *json_parse(const char *text) {
    Json *json = must(calloc(1, sizeof *json));
    if (read_value(&text, json, 0) && accept(&text, '\0')) return json;
    json_free(json);
    return NULL;
}
