/* Finds functions by name. */
#include "expr/function.h"

static const Function *const families[] = {
    arithmetic_functions, comparison_functions,  logic_functions,       conditional_functions,
    shorthand_functions,  membership_functions,  math_functions,        rounding_functions,
    text_functions,       text_search_functions, letter_case_functions, like_functions,
    regexp_functions,     time_functions,        epoch_functions,       time_format_functions,
    to_char_functions,    json_functions,
};

Status function_find(const char *name, const Function **out, Error *error) {
    for (size_t family = 0; family < LENGTH(families); family++)
        for (*out = families[family]; (*out)->name; (*out)++)
            if (name_equal((*out)->name, name)) return STATUS_OK;

    Suggestion suggestion = suggestion_for(name);
    for (size_t index = 0; expr_function_name(index); index++)
        suggestion_offer(&suggestion, expr_function_name(index));
    Status status = fail(error, STATUS_UNDEFINED_FUNCTION, "function \"%s\" does not exist",
                         excerpt(bytes_of(name)).text);
    return suggestion_hint(&suggestion, error, status);
}

const char *expr_function_name(size_t index) {
    for (size_t family = 0; family < LENGTH(families); family++)
        for (const Function *function = families[family]; function->name; function++)
            if (!function->is_syntax && index-- == 0) return function->name;
    return NULL;
}
