/* How a method follows frames as they move over rows (see accumulators_slide()). Any method can, by
 * a call for each change and each result. The common ones have the whole loop compiled for them:
 *
 *   static Status count_slide(const MethodContext *context, const MethodSlide *slide, Error *e) {
 *       return slide_inline(context, slide, count_change, count_value, e);
 *   } */
#pragma once

#include "aggregate/accumulators.h"
#include "aggregate/aggregate.h"

struct MethodSlide {
    const FrameStep *steps;
    uint32_t step_count;
    uint32_t width; /* of the rows */
    MethodRows leaving;
    MethodRows entering;
    MethodRows reading; /* has only blocks */
    Column results;
    const Error **faults;
    const char *label;
};

/* Deals with a result that has failed. One that is at fault is noted, and the slide goes on. */
MUST_USE Status slide_note_failure(MethodSlide slide, uint32_t result, Error *error);

/* For a method that has no `slide`. */
MUST_USE Status slide_by_calls(const Method *method, const MethodContext *context,
                               const MethodSlide *slide, Error *error);

static ALWAYS_INLINE Status slide_read(const MethodContext *context, const MethodSlide *slide,
                                       uint32_t result, MethodValue *value_of, Error *error) {
    const char *state = (const char *)slide->reading.blocks[result] + slide->reading.offset;
    Value value;
    value.is_null = true;
    if (UNLIKELY(value_of(context, state, slide->reading.scratch, &value, error) != STATUS_OK))
        return slide_note_failure(*slide, result, error);
    if (LIKELY(physical_size(slide->results.physical) == sizeof(int64_t) && !value.is_null))
        memcpy((int64_t *)slide->results.values + result, &value, sizeof(int64_t));
    else if (slide->results.physical == PHYSICAL_I128 && !value.is_null)
        ((int128 *)slide->results.values)[result] = value.wide;
    else
        column_set(&slide->results, result, &value);
    return STATUS_OK;
}

static ALWAYS_INLINE Status slide_inline(const MethodContext *context, const MethodSlide *shared,
                                         MethodChange *change, MethodValue *value_of,
                                         Error *error) {
    const MethodSlide slide = *shared; /* which no store to a state can change */
    FrameStep at = {0};
    for (uint32_t index = 0; index < slide.step_count; index++) {
        const FrameStep end = slide.steps[index];
        if (end.left == at.left && end.entered == at.entered + 1 && end.read == at.read + 1) {
            /* The usual step needs none of the loops below. */
            if (!method_change_some(context, slide.entering, at.entered, at.entered + 1, 1, change))
                return fail_memory(error);
            TRY(slide_read(context, &slide, at.read, value_of, error));
            at = end;
            continue;
        }
        if (!method_change_some(context, slide.leaving, at.left, end.left, -1, change) ||
            !method_change_some(context, slide.entering, at.entered, end.entered, 1, change))
            return fail_memory(error);
        for (; at.read < end.read; at.read++)
            TRY(slide_read(context, &slide, at.read, value_of, error));
        at = end;
    }
    return STATUS_OK;
}
