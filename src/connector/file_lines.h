/* One input as chunks of whole lines, in a buffer that is used again and again so that it stays in
 * the cache. Half a line waits there for its end.
 *
 *   | consumed | whole lines | half a line | free | padding |
 *              start         whole_end     end    capacity
 *
 * A byte-order mark is dropped, and a last line is given the line feed that it lacks. */
#pragma once

#include "connector/file_input.h"

typedef struct {
    FileInput input;
    char *data;
    size_t start;
    size_t whole_end;
    size_t end;
    size_t capacity;
    uint64_t offset; /* of `start`, in the input once it is expanded */
} FileLines;

/* `name` is borrowed. If the file cannot be opened, errno says why. */
MUST_USE Status lines_new(Memory *memory, const char *name, InputKind kind, FileLines **out,
                          Error *error);
void lines_free(FileLines *lines);

/* Has reading begin at `offset`. Nothing may have been read yet. */
void lines_resume(FileLines *lines, uint64_t offset);

/* Reads once, which may move the text. `*is_dry` is set if there was nothing to read for now. */
MUST_USE Status lines_fill(FileLines *lines, bool *is_dry, Error *error);

/* Padded as a RecordReader needs. */
static inline Bytes lines_whole(const FileLines *lines) {
    return (Bytes){lines->data + lines->start, lines->whole_end - lines->start};
}

/* Whether the whole lines are the last. */
static inline bool lines_have_ended(const FileLines *lines) { return lines->input.has_ended; }

static inline void lines_consume(FileLines *lines, size_t length) {
    lines->start += length;
    lines->offset += length;
}
