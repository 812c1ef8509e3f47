/* Lengths of time as options spell them: 250ms, 10s, 1.5 hours. */
#pragma once

#include "base/compiler.h"

bool parse_duration(const char *text, int64_t *duration_us);
