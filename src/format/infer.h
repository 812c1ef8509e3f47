/* Names and types from samples of records. Bad records are passed over: reading will report them.
 */
#pragma once

#include "format/guess.h"
#include "format/reader.h"

typedef struct {
    const char *name;
    Guess guess;
    uint64_t last_record; /* that had it, counted from 1 */
} SampledField;

typedef struct {
    Arena *arena; /* holds the fields, and then the result */
    SampledField *fields;
    uint32_t count;
    uint64_t record_count;
    Error first_fault; /* with its line in front; its status is STATUS_OK if there was none */
} Inference;

static inline Inference inference_in(Arena *arena) { return (Inference){.arena = arena}; }

/* Looks at the beginning of one input, which is a chunk as record_reader_feed() takes it. The
 * columns of CSV are those of the first header; those of JSON are all the keys at the top level. */
MUST_USE Status inference_add(Inference *inference, Format format, Bytes sample, bool is_whole,
                              Error *error);

/* The columns, whose names differ in more than case, and the name of the field that each reads. */
MUST_USE Status inference_finish(const Inference *inference, Schema *schema,
                                 const char *const **field_names, Error *error);
