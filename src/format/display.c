#include "format/display.h"

#include "base/utf8.h"

#ifdef WEIR_HAVE_UTF8PROC
#include <utf8proc.h>

static size_t character_width(uint32_t code) { return (size_t)utf8proc_charwidth((int32_t)code); }
#else
/* Without Unicode's tables, the main blocks of combining and of wide characters will do. */
static size_t character_width(uint32_t code) {
    static const struct {
        uint32_t first;
        uint32_t last;
        size_t width;
    } ranges[] = {
        {0x0300, 0x036f, 0}, {0x200b, 0x200f, 0},   {0x2e80, 0xa4cf, 2},
        {0xac00, 0xd7a3, 2}, {0xf900, 0xfaff, 2},   {0xfe00, 0xfe0f, 0},
        {0xff01, 0xff60, 2}, {0x1f300, 0x1faff, 2}, {0x20000, 0x3fffd, 2},
    };
    for (size_t at = 0; at < LENGTH(ranges); at++)
        if (code >= ranges[at].first && code <= ranges[at].last) return ranges[at].width;
    return 1;
}
#endif

static size_t display_escaped(char byte, Buffer *out) {
    size_t before = out->length;
    switch (byte) {
    case '\n': buffer_append_string(out, "\\n"); break;
    case '\r': buffer_append_string(out, "\\r"); break;
    case '\t': buffer_append_string(out, "\\t"); break;
    default: buffer_format(out, "\\x%02x", (uint8_t)byte); break;
    }
    return out->length - before;
}

size_t display_text(Bytes text, Buffer *out) {
    size_t width = 0;
    for (size_t at = 0; at < text.length;) {
        uint32_t code = 0;
        size_t size = utf8_decode((Bytes){text.data + at, text.length - at}, &code);
        if (size == 0 || utf8_is_control(code)) {
            width += display_escaped(text.data[at++], out);
            continue;
        }
        buffer_append(out, text.data + at, size);
        width += code < 0x80 ? 1 : character_width(code);
        at += size;
    }
    return width;
}
