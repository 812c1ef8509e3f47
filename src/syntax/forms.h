/* The operands to which standard SQL gives a syntax of their own, as rules for a table of forms.
 * Most become plain calls: expr/expr.h lists their names and arguments. */
#pragma once

#include "syntax/parser.h"

FormRule parse_case;
FormRule parse_cast; /* and TRY_CAST */
FormRule parse_exists;
FormRule parse_niladic; /* a function whose parentheses may be left out */
FormRule parse_extract;
FormRule parse_rounding;       /* FLOOR or CEIL, of a number or TO a unit */
FormRule parse_call_with_unit; /* TIMESTAMPADD or TIMESTAMPDIFF */
FormRule parse_substring;
FormRule parse_position;
FormRule parse_trimming;

FormRule parse_json_value;
FormRule parse_json_query;
FormRule parse_json_object;
FormRule parse_json_array;
FormRule parse_json_objectagg;
FormRule parse_json_arrayagg;

/* For these rules: passes the keyword and its "(", and returns where the keyword began. */
size_t form_open(Parser *parser);

/* Passes the ")" and makes the call. */
MUST_USE Status form_close(Parser *parser, size_t start, const char *name, TreeList arguments,
                           const Tree **out);
