/* Runs one test case in an engine of its own, with the manual clock. */
#pragma once

#include "options.h"
#include "test_case.h"

/* Fills in what each step did. It stops after an unexpected error unless it is to update the
 * script. It fails only if the engine could not be set up, and then says why. */
ExitCode test_case_run(TestCase *test, const char *path, const Options *options);

/* Marks the steps that did not do as expected, and describes them. Returns true if there are none.
 */
bool test_case_judge(TestCase *test, const char *path, Text *report);
