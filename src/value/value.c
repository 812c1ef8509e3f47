#include "value/value.h"

int value_compare(Physical physical, const Value *a, const Value *b) {
    if (a->is_null || b->is_null) return b->is_null - a->is_null;
    switch (physical) {
    case PHYSICAL_BOOL: return a->boolean - b->boolean;
    case PHYSICAL_I64: return (a->integer > b->integer) - (a->integer < b->integer);
    case PHYSICAL_I128: return (a->wide > b->wide) - (a->wide < b->wide);
    case PHYSICAL_F64: return double_compare(a->real, b->real);
    case PHYSICAL_TEXT: return text_compare(&a->text, &b->text);
    }
    return 0;
}

void value_save(Physical physical, const Value *value, Buffer *out) {
    write_u8(out, value->is_null);
    if (value->is_null) return;
    if (physical == PHYSICAL_TEXT)
        write_bytes(out, text_bytes(&value->text));
    else
        buffer_append(out, value, physical_size(physical));
}

Value value_restore(Physical physical, Reader *in) {
    Value value = value_null();
    value.is_null = read_u8(in) != 0;
    if (value.is_null) return value;
    if (physical == PHYSICAL_TEXT)
        value.text = text_of(read_bytes(in));
    else
        read_into(in, &value, physical_size(physical));
    return value;
}
