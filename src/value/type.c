#include "value/type.h"

#include <stdio.h>

int64_t type_integer_max(Type type) {
    switch (type.kind) {
    case TYPE_TINYINT: return INT8_MAX;
    case TYPE_SMALLINT: return INT16_MAX;
    case TYPE_INT: return INT32_MAX;
    default: return INT64_MAX;
    }
}

TypeName type_name(Type type) {
    static const char *const names[] = {
        [TYPE_NULL] = "NULL",         [TYPE_BOOLEAN] = "BOOLEAN",
        [TYPE_TINYINT] = "TINYINT",   [TYPE_SMALLINT] = "SMALLINT",
        [TYPE_INT] = "INT",           [TYPE_BIGINT] = "BIGINT",
        [TYPE_DECIMAL] = "DECIMAL",   [TYPE_REAL] = "REAL",
        [TYPE_DOUBLE] = "DOUBLE",     [TYPE_VARCHAR] = "VARCHAR",
        [TYPE_JSON] = "JSON",         [TYPE_DATE] = "DATE",
        [TYPE_TIME] = "TIME",         [TYPE_TIMESTAMP] = "TIMESTAMP",
        [TYPE_INTERVAL] = "INTERVAL", [TYPE_INTERVAL_MONTHS] = "INTERVAL MONTH",
    };
    TypeName name;
    if (type.kind == TYPE_DECIMAL && !type.is_bare)
        snprintf(name.text, sizeof name.text, "DECIMAL(%d, %d)", type.precision, type.scale);
    else
        snprintf(name.text, sizeof name.text, "%s", names[type.kind]);
    return name;
}
