/* A script with expectations. A step is the lines up to one that ends in ";", or a dot command. The
 * `-->` lines after it give the rows that it must cause, and any error that it must fail with. */
#pragma once

#include "rows.h"

typedef enum { COMPARE_STEPS, COMPARE_ORDERED, COMPARE_NET } Comparison;

typedef struct {
    size_t line;  /* where it starts, from 1 */
    size_t start; /* its text in the script; the end is past its line break */
    size_t end;
    Rows expected;
    char *expected_error; /* NULL if it must succeed */

    Rows actual;
    Text actual_error; /* the message, and any hint on a second line; empty if it succeeded */
    bool has_failed;
} Step;

typedef struct {
    Text script;
    Comparison comparison;
    Step *steps;
    size_t step_count;
} TestCase;

/* Finds the steps of `script`. Returns NULL, or else what is wrong at `*line`. */
const char *test_case_parse(TestCase *test, size_t *line);
void test_case_release(TestCase *test);

/* The script, with what happened in place of the expectations of each step that has failed. */
void test_case_rewrite(const TestCase *test, Text *out);
