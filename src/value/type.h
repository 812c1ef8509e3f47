/* SQL types, and the five physical forms that store them. */
#pragma once

#include "base/compiler.h"

typedef enum {
    TYPE_NULL, /* of a bare NULL, which converts to any other */
    TYPE_BOOLEAN,
    TYPE_TINYINT,
    TYPE_SMALLINT,
    TYPE_INT,
    TYPE_BIGINT,
    TYPE_DECIMAL, /* the value times 10 to the scale */
    TYPE_REAL,
    TYPE_DOUBLE,
    TYPE_VARCHAR,
    TYPE_JSON,
    TYPE_DATE,      /* microseconds from the epoch to its midnight */
    TYPE_TIME,      /* microseconds since midnight */
    TYPE_TIMESTAMP, /* microseconds since the epoch, UTC */
    TYPE_INTERVAL,  /* microseconds */
    TYPE_INTERVAL_MONTHS,
} TypeKind;

typedef enum {
    PHYSICAL_BOOL, /* uint8_t, 0 or 1 */
    PHYSICAL_I64,
    PHYSICAL_I128,
    PHYSICAL_F64,
    PHYSICAL_TEXT,
} Physical;

enum { DECIMAL_MAX_DIGITS = 38, DECIMAL_MAX_NARROW_DIGITS = 18, DECIMAL_BARE_SCALE = 9 };

typedef struct {
    TypeKind kind;
    uint8_t precision; /* these three are zero but for DECIMAL */
    uint8_t scale;
    bool is_bare; /* declared without a scale: prints without trailing zeros */
} Type;

typedef struct {
    const char *name;
    Type type;
} Field;

typedef struct {
    const Field *fields;
    uint32_t count;
} Schema;

static inline Type type_of(TypeKind kind) { return (Type){.kind = kind}; }

static inline Type type_decimal(int precision, int scale) {
    return (Type){TYPE_DECIMAL, (uint8_t)precision, (uint8_t)scale, false};
}

static inline Type type_bare_decimal(void) {
    return (Type){TYPE_DECIMAL, DECIMAL_MAX_DIGITS, DECIMAL_BARE_SCALE, true};
}

static inline bool type_equal(Type a, Type b) {
    return a.kind == b.kind && a.precision == b.precision && a.scale == b.scale &&
           a.is_bare == b.is_bare;
}

static inline bool type_is_integer(Type type) {
    return type.kind >= TYPE_TINYINT && type.kind <= TYPE_BIGINT;
}

static inline bool type_is_floating(Type type) {
    return type.kind == TYPE_REAL || type.kind == TYPE_DOUBLE;
}

static inline bool type_is_number(Type type) {
    return type.kind >= TYPE_TINYINT && type.kind <= TYPE_DOUBLE;
}

static inline bool type_is_text(Type type) {
    return type.kind == TYPE_VARCHAR || type.kind == TYPE_JSON;
}

static inline Physical type_physical(Type type) {
    if (type.kind == TYPE_BOOLEAN) return PHYSICAL_BOOL;
    if (type_is_floating(type)) return PHYSICAL_F64;
    if (type_is_text(type)) return PHYSICAL_TEXT;
    return type.precision > DECIMAL_MAX_NARROW_DIGITS ? PHYSICAL_I128 : PHYSICAL_I64;
}

static inline size_t physical_size(Physical physical) {
    if (physical == PHYSICAL_BOOL) return 1;
    return physical == PHYSICAL_I64 || physical == PHYSICAL_F64 ? 8 : 16;
}

/* The greatest value of an integer type. The least is one below its negation. */
int64_t type_integer_max(Type type);

/* The type as SQL spells it. Use it as `type_name(type).text`. */
typedef struct {
    char text[32];
} TypeName;

TypeName type_name(Type type);
