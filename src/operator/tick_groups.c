#include "operator/tick_groups.h"

#include "runtime/fault.h"

/* Which rows are the first of their groups cannot be predicted, so it takes no branch on that. */
static void visit_groups(Script *script, KeyEntry *const *entries) {
    const Groups *groups = script->groups;
    Visit *visits = script->visits;
    Visit **visit_of = script->visit_of;
    uint32_t count = 0;
    for (uint32_t row = 0, row_count = script->rows.count; row < row_count; row++) {
        Group *group = (Group *)entries[row];
        uint32_t is_first = group->visit == 0;
        visits[count].group = group;
        count += is_first;
        group->visit += count & -is_first;
        visit_of[row] = &visits[group->visit - 1];
    }
    for (Visit *visit = visits; visit < visits + count; visit++) {
        Group *group = visit->group;
        *visit = (Visit){group, group_state(groups, &group->entry), group->row_count, NO_RESULT,
                         .exists = group->entry.ordinal < groups->rows_seen};
    }
    script->visit_count = count;
}

Status script_begin(Script *script, Groups *groups, const Batch *rows, Buffer *abandoned,
                    Step *step) {
    Arena *scratch = step->scratch;
    size_t count = rows->count;
    uint32_t *moved_rows = arena_allocate(scratch, 2 * count, sizeof *moved_rows);
    void **moved_states = arena_allocate(scratch, 2 * count, sizeof *moved_states);
    *script = (Script){
        .groups = groups,
        .rows = *rows,
        .visit_of = arena_allocate(scratch, count, sizeof(Visit *)),
        .visits = arena_allocate(scratch, count, sizeof(Visit)),
        .abandoned = abandoned,
        .steps = arena_allocate(scratch, count + 1, sizeof(FrameStep)),
        .read_states = arena_allocate(scratch, 3 * count, sizeof(void *)),
        .out_rows = arena_allocate(scratch, 2 * count, sizeof(uint32_t)),
        .out_results = arena_allocate(scratch, 2 * count, sizeof(uint32_t)),
        .out_retractions = arena_allocate(scratch, 2 * count, 1),
    };
    if (!moved_rows || !moved_states || !script->visit_of || !script->visits || !script->steps ||
        !script->read_states || !script->out_rows || !script->out_results ||
        !script->out_retractions)
        return fail_memory(step->error);
    script->entering = (Moved){moved_rows, moved_states};
    script->leaving = (Moved){moved_rows + count, moved_states + count};

    KeyEntry **entries;
    TRY(groups_find(groups, rows, &entries, step));
    visit_groups(script, entries);
    return STATUS_OK;
}

/* The script has yet to run on the old state, so that cannot be cleared now. */
Status visit_forget(Visit *visit, const Groups *groups, Buffer *abandoned, Step *step) {
    void *fresh = arena_zeroed(step->scratch, 1, accumulators_size_bytes(groups->accumulators));
    if (!fresh) return fail_memory(step->error);
    buffer_append(abandoned, &visit->state, sizeof visit->state);
    TRY(buffer_status(abandoned, step->error));
    visit->row_count = 0;
    visit->state = fresh;
    visit->result = NO_RESULT;
    visit->exists = false;
    return STATUS_OK;
}

void script_end(Script *script) {
    Groups *groups = script->groups;
    void *const *abandoned = (void *const *)script->abandoned->data;
    for (size_t index = 0; index < script->abandoned->length / sizeof *abandoned; index++)
        accumulators_clear(groups->accumulators, abandoned[index]);
    buffer_clear(script->abandoned);
    for (Visit *visit = script->visits; visit < script->visits + script->visit_count; visit++) {
        void *own = group_state(groups, &visit->group->entry);
        if (visit->state != own)
            memcpy(own, visit->state, accumulators_size_bytes(groups->accumulators));
        visit->group->visit = 0;
        visit->group->row_count = visit->row_count;
        if (!visit->exists) groups_remove(groups, &visit->group->entry);
    }
    groups->rows_seen += script->rows.count;
}

/* ---- Running ---- */

/* The rows of one sign, in the columns that the calls read. */
static Status gather_moved(const Script *script, Moved moved, uint32_t count, FrameRows *out,
                           Step *step) {
    const Batch *rows = &script->rows;
    const AggregatePlan *plan = &script->groups->owner->plan->aggregate;
    *out = (FrameRows){count, rows->columns, moved.states};
    if (count == 0 || count == rows->count) return STATUS_OK;
    Column *columns = arena_zeroed(step->scratch, rows->width, sizeof *columns);
    if (!columns) return fail_memory(step->error);
    for (const AggregateCall *call = plan->calls; call < plan->calls + plan->call_count; call++) {
        for (uint32_t input = 0; input < call->input_count; input++) {
            uint32_t column = call->inputs[input]->column;
            if (columns[column].values) continue;
            TRY(column_gather(&rows->columns[column], moved.rows, count, step->scratch,
                              &columns[column], step->error));
        }
    }
    out->columns = columns;
    return STATUS_OK;
}

Status script_run(Script *script, Step *step) {
    Accumulators *accumulators = script->groups->accumulators;
    script_end_step(script);
    Slide slide = {
        .steps = script->steps,
        .step_count = script->step_count,
        .first_number = script->groups->rows_seen,
        .read_states = script->read_states,
    };
    TRY(gather_moved(script, script->leaving, script->at.left, &slide.leaving, step));
    TRY(gather_moved(script, script->entering, script->at.entered, &slide.entering, step));
    TRY(accumulators_allocate_results(accumulators, script->at.read, step->scratch,
                                      &script->results, step->error));
    TRY(accumulators_slide(accumulators, &slide, script->results, step->scratch, step->error));
    for (uint32_t call = 0; call < script->groups->owner->plan->aggregate.call_count; call++) {
        Column *results = &script->results.columns[call];
        if (!memchr(results->nulls, 1, script->at.read)) results->nulls = NULL;
    }
    return STATUS_OK;
}

/* ---- Emitting ---- */

/* Equal keys must print alike, whichever row they are taken from. */
static void make_canonical(const Column *key, uint32_t count) {
    double *reals = key->values;
    for (uint32_t row = 0; key->physical == PHYSICAL_F64 && row < count; row++)
        reals[row] = double_canonical(reals[row]);
}

static Status gather_columns(const Script *script, Column *out, Step *step) {
    const Plan *plan = script->groups->owner->plan;
    const AggregatePlan *aggregate = &plan->aggregate;
    bool passes_rows = reports_each_row(aggregate->reporting);
    uint32_t first_result = plan->schema.count - aggregate->call_count;
    for (uint32_t index = 0; index < first_result; index++) {
        uint32_t column = passes_rows ? index : aggregate->keys.columns[index];
        TRY(column_gather(&script->rows.columns[column], script->out_rows, script->out_count,
                          step->scratch, &out[index], step->error));
        if (!passes_rows) make_canonical(&out[index], script->out_count);
    }
    for (uint32_t call = 0; call < aggregate->call_count; call++) {
        TRY(column_gather(&script->results.columns[call], script->out_results, script->out_count,
                          step->scratch, &out[first_result + call], step->error));
    }
    return STATUS_OK;
}

static Status gather_output(const Script *script, Batch *out, Step *step) {
    const Plan *plan = script->groups->owner->plan;
    const Batch *rows = &script->rows;
    Tick *ticks = arena_allocate(step->scratch, script->out_count, sizeof *ticks);
    *out = (Batch){script->out_count,
                   plan->schema.count,
                   arena_zeroed(step->scratch, plan->schema.count, sizeof(Column)),
                   ticks,
                   .retractions = plan->is_changelog ? script->out_retractions : NULL,
                   .ends = rows->ends};
    if (!ticks || !out->columns) return fail_memory(step->error);
    TRY(batch_keep_clock_moves(rows, step->scratch, out, step->error));
    if (out->count == 0) return STATUS_OK;
    gather_items(rows->ticks, sizeof *ticks, script->out_rows, out->count, ticks);
    return gather_columns(script, out->columns, step);
}

/* Emits rows [first, last), and the moves before the row `last`, which it takes from `output`. */
static Status emit_part(Operator *self, Batch *output, uint32_t first, uint32_t last, Step *step) {
    Batch part;
    TRY(batch_slice(output, first, last, step->scratch, &part, step->error));
    bool is_last = last == output->count;
    part.moves = output->moves;
    part.move_count =
        is_last ? output->move_count : batch_moves_before(output, output->ticks[last]);
    part.ends = is_last && output->ends;
    output->moves += part.move_count;
    output->move_count -= part.move_count;
    operator_emit(self, &part, step);
    return STATUS_OK;
}

static bool has_fault(const Script *script) {
    uintptr_t any = 0;
    for (uint32_t result = 0; result < script->at.read; result++)
        any |= (uintptr_t)script->results.faults[result];
    return any != 0;
}

Status script_emit(const Script *script, Step *step) {
    Operator *self = script->groups->owner;
    Batch output;
    TRY(gather_output(script, &output, step));
    uint32_t first = 0;
    for (uint32_t row = has_fault(script) ? 0 : output.count; row < output.count; row++) {
        const Error *fault = script->results.faults[script->out_results[row]];
        if (!fault) continue;
        TRY(emit_part(self, &output, first, row, step));
        first = row + 1;
        if (script->out_retractions[row] && !reports_each_row(self->plan->aggregate.reporting))
            continue;
        *step->error = *fault;
        TRY(operator_blame(self, (RowView){&output, row, self->plan->schema}, step));
    }
    return emit_part(self, &output, first, output.count, step);
}
