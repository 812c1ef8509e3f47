#include "language/language.h"

#include "language/sql/lower.h"

Status language_check_dialect(const char *name, Error *error) {
    if (name_equal(name, "sql")) return STATUS_OK;
    Status status = fail(error, STATUS_UNSUPPORTED, "dialect \"%s\" is not supported",
                         excerpt(bytes_of(name)).text);
    error_hint(error, "This version speaks only the dialect \"sql\".");
    return status;
}

Status language_next_command(Planner *planner, Bytes text, size_t *offset, Command *out) {
    SqlStatement statement;
    TRY(sql_parse_statement(text, offset, planner->arena, &statement, planner->error));
    *out = (Command){.span = statement.span};
    return error_locate(planner->error, statement.span, lower_statement(planner, &statement, out));
}

size_t language_statement_length(Bytes text) { return sql_statement_length(text); }

const char *language_keyword(size_t index) { return sql_keyword(index); }
