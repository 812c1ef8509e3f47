#include "editor.h"

#ifndef WEIR_HAVE_EDIT

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "report.h"

struct Editor {
    char *line;
    size_t capacity;
};

Editor *editor_new(weir_engine *engine) {
    (void)engine;
    return must(calloc(1, sizeof(Editor)));
}

void editor_free(Editor *editor) {
    free(editor->line);
    free(editor);
}

LineOutcome editor_read(Editor *editor, const char *prompt, Text *out) {
    fputs(prompt, stderr);
    fflush(stderr);
    clearerr(stdin);
    ssize_t length = getline(&editor->line, &editor->capacity, stdin);
    if (length < 0) return ferror(stdin) && errno == EINTR ? LINE_INTERRUPTED : LINE_END;
    text_append(out, editor->line, (size_t)length);
    return LINE_READ;
}

void editor_remember(Editor *editor, const char *entry) {
    (void)editor;
    (void)entry;
}

#endif
