/* The encoding of saved state: little-endian words, and byte strings behind their length.
 * Writing appends to a Buffer. Reading past the end yields zeros and sticks, so a reader checks
 * once for each record, with reader_status(). */
#pragma once

#include "base/buffer.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are copied as they lie in memory");

typedef struct {
    Bytes rest;
    bool failed;
} Reader;

static inline void write_u8(Buffer *out, uint8_t value) { buffer_append(out, &value, 1); }
static inline void write_u64(Buffer *out, uint64_t value) { buffer_append(out, &value, 8); }
static inline void write_i64(Buffer *out, int64_t value) { buffer_append(out, &value, 8); }

static inline void write_bytes(Buffer *out, Bytes bytes) {
    write_u64(out, bytes.length);
    buffer_append(out, bytes.data, bytes.length);
}

void read_into(Reader *in, void *out, size_t size_bytes);
uint8_t read_u8(Reader *in);
uint64_t read_u64(Reader *in);
int64_t read_i64(Reader *in);

/* The result points into the reader's bytes. */
Bytes read_bytes(Reader *in);

static inline bool reader_has_more(const Reader *in) { return in->rest.length > 0 && !in->failed; }

static inline MUST_USE Status reader_status(const Reader *in, Error *error) {
    return in->failed ? fail(error, STATUS_CORRUPT, "saved state is damaged") : STATUS_OK;
}
