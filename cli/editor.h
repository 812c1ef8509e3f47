/* Lines from the terminal: with editing, history and completion if libedit was there to build with,
 * and plain otherwise. */
#pragma once

#include <weir/weir.h>

#include "text.h"

typedef struct Editor Editor;

typedef enum { LINE_READ, LINE_INTERRUPTED, LINE_END } LineOutcome;

/* The engine supplies the words to complete. */
Editor *editor_new(weir_engine *engine);
void editor_free(Editor *editor);

/* Appends one line, with its line break. */
LineOutcome editor_read(Editor *editor, const char *prompt, Text *out);

/* Adds an entry to the history, and saves that in ~/.weir_history or $WEIR_HISTORY. */
void editor_remember(Editor *editor, const char *entry);
