/* What the options of a File mapping imply. */
#pragma once

#include "connector/file.h"

/* Fails if the options lack a path. */
MUST_USE Status file_options_check(const FileOptions *options, Error *error);

/* The format of the file `name`: from the options, else from its extension, else FORMAT_UNKNOWN. */
MUST_USE Status file_options_format(const FileOptions *options, const char *name, Format *out,
                                    Error *error);
