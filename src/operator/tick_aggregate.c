/* GROUP BY that reports at each tick, in one of four ways (see Reporting). A group that has no rows
 * left is forgotten, unless the plan keeps it. */
#include "operator/operators.h"
#include "operator/tick_groups.h"

typedef struct {
    Operator base;
    Groups groups;
    Buffer abandoned;
} TickAggregate;

/* A group in one tick. */
typedef struct {
    uint32_t row; /* its first in the tick */
    uint32_t before;
    uint32_t after;
    bool has_changed;
} Touch;

/* The batch in hand. */
typedef struct {
    Script script;
    const uint8_t *retractions; /* which the script may not have been told of */
    ReportOptions options;
    Touch *touches;
    uint32_t touch_count;
} Work;

static ALWAYS_INLINE uint32_t end_of_tick(const Batch *rows, uint32_t first) {
    uint32_t last = first + 1;
    while (last < rows->count && rows->ticks[last] == rows->ticks[first])
        last++;
    return last;
}

static ALWAYS_INLINE bool is_spent(const Work *work, const Visit *visit) {
    return visit->row_count == 0 && !work->options.keeps_groups;
}

/* One pass for all groups spares a branch that cannot be predicted at each of their first ticks. */
static ALWAYS_INLINE void read_old_results(Script *script) {
    for (Visit *visit = script->visits; visit < script->visits + script->visit_count; visit++)
        script_read(script, visit);
}

static ALWAYS_INLINE void begin_touch(Work *work, Visit *visit, uint32_t row, Reporting reporting) {
    bool reads = reporting == REPORT_CHANGES
                     ? visit->exists
                     : reporting == REPORT_TOUCHED && !work->options.omits_old_rows;
    Touch *touch = &work->touches[work->touch_count];
    touch->row = row;
    touch->before = reads ? script_read(&work->script, visit) : NO_RESULT;
    visit->touch = ++work->touch_count;
}

static ALWAYS_INLINE Status end_touch(Work *work, Visit *visit, Touch *touch, Reporting reporting,
                                      Step *step) {
    bool goes = is_spent(work, visit);
    bool has_row = reporting != REPORT_CHANGES || (visit->exists && !goes);
    touch->after = has_row ? script_read(&work->script, visit) : NO_RESULT;
    touch->has_changed = !has_row || touch->before == NO_RESULT;
    if (LIKELY(!goes && !work->options.restarts_each_tick)) return STATUS_OK;
    return script_forget(&work->script, visit, step);
}

/* Applies the rows of one tick, and lists the groups that they touch. Most ticks have one row. */
static ALWAYS_INLINE Status take_tick(Work *work, uint32_t first, uint32_t last,
                                      Reporting reporting, Step *step) {
    Visit *const *visit_of = work->script.visit_of;
    uint32_t earlier = work->touch_count;
    if (LIKELY(last == first + 1)) {
        Visit *visit = visit_of[first];
        begin_touch(work, visit, first, reporting);
        script_apply(&work->script, visit, first);
        return end_touch(work, visit, &work->touches[earlier], reporting, step);
    }
    for (uint32_t row = first; row < last; row++) {
        if (visit_of[row]->touch <= earlier) begin_touch(work, visit_of[row], row, reporting);
        script_apply(&work->script, visit_of[row], row);
    }
    for (Touch *touch = work->touches + earlier; touch < work->touches + work->touch_count; touch++)
        TRY(end_touch(work, visit_of[touch->row], touch, reporting, step));
    return STATUS_OK;
}

/* ---- Each changed group ---- */

static ALWAYS_INLINE Status report_changes(Work *work, Step *step) {
    read_old_results(&work->script);
    for (uint32_t first = 0, last; first < work->script.rows.count; first = last) {
        last = end_of_tick(&work->script.rows, first);
        TRY(take_tick(work, first, last, REPORT_CHANGES, step));
    }
    return STATUS_OK;
}

static bool is_unknown(const Column *column, uint32_t row) {
    return column_is_null(column, row) ||
           (column->physical == PHYSICAL_F64 && !isfinite(((const double *)column->values)[row]));
}

static ALWAYS_INLINE void mark_changed(Work *work, Column results, Physical physical) {
    bool repeats_unknowns = work->options.repeats_unknowns;
    results.physical = physical;
    for (Touch *touch = work->touches, *end = touch + work->touch_count; touch < end; touch++)
        if (!touch->has_changed)
            touch->has_changed = !column_rows_equal(&results, touch->before, touch->after) ||
                                 (repeats_unknowns && is_unknown(&results, touch->after));
}

/* It needs the results, and so follows the script's run. */
static void output_changes(Work *work) {
    Script script = work->script;
    for (uint32_t call = 0; call < script.groups->owner->plan->aggregate.call_count; call++) {
        Column results = script.results.columns[call];
        if (results.physical == PHYSICAL_F64)
            mark_changed(work, results, PHYSICAL_F64);
        else
            mark_changed(work, results, results.physical);
    }
    bool gives_old_rows = !work->options.omits_old_rows;
    for (const Touch *touch = work->touches, *end = touch + work->touch_count; touch < end;
         touch++) {
        Touch change = *touch;
        if (!change.has_changed && !script.results.faults[change.before] &&
            !script.results.faults[change.after])
            continue;
        if (change.before != NO_RESULT && gives_old_rows)
            script_output(&script, change.row, change.before, true);
        if (change.after != NO_RESULT) script_output(&script, change.row, change.after, false);
    }
    work->script.out_count = script.out_count;
}

/* ---- Each touched group ---- */

static ALWAYS_INLINE Status report_touched(Work *work, Step *step) {
    Script *script = &work->script;
    if (!work->options.omits_old_rows) read_old_results(script);
    for (uint32_t first = 0, last; first < script->rows.count; first = last) {
        work->touch_count = 0;
        last = end_of_tick(&script->rows, first);
        TRY(take_tick(work, first, last, REPORT_TOUCHED, step));
        const Touch *end = work->touches + work->touch_count;
        for (const Touch *touch = work->touches; touch < end && !work->options.omits_old_rows;
             touch++)
            script_output(script, touch->row, touch->before, true);
        for (const Touch *touch = work->touches; touch < end; touch++) {
            script_output(script, touch->row, touch->after, false);
            script->visit_of[touch->row]->touch = 0;
        }
    }
    return STATUS_OK;
}

/* ---- Each row ---- */

static ALWAYS_INLINE void output_row(Work *work, uint32_t row, uint32_t result) {
    bool retracts = work->retractions && work->retractions[row];
    if (!retracts || !work->options.omits_old_rows)
        script_output(&work->script, row, result, retracts);
}

static ALWAYS_INLINE Status report_totals(Work *work, Step *step) {
    Script *script = &work->script;
    for (uint32_t first = 0, last; first < script->rows.count; first = last) {
        last = end_of_tick(&script->rows, first);
        TRY(take_tick(work, first, last, REPORT_TOTALS, step));
        for (uint32_t row = first; row < last; row++)
            output_row(work, row, work->touches[script->visit_of[row]->touch - 1].after);
    }
    return STATUS_OK;
}

static ALWAYS_INLINE Status restart_groups(Script *script, uint32_t first, uint32_t last,
                                           Step *step) {
    for (uint32_t row = first; row < last; row++)
        if (script->visit_of[row]->exists) TRY(script_forget(script, script->visit_of[row], step));
    return STATUS_OK;
}

static ALWAYS_INLINE Status restart_at_insertion(Script *script, uint32_t row, uint32_t first,
                                                 Step *step) {
    Visit *visit = script->visit_of[row];
    if (batch_retracts(&script->rows, row) || visit->touch > first) return STATUS_OK;
    visit->touch = first + 1;
    return restart_groups(script, row, row + 1, step);
}

static ALWAYS_INLINE Status report_running(Work *work, Step *step) {
    Script *script = &work->script;
    for (uint32_t first = 0, last; first < script->rows.count; first = last) {
        last = end_of_tick(&script->rows, first);
        for (uint32_t row = first; row < last; row++) {
            Visit *visit = script->visit_of[row];
            if (UNLIKELY(work->options.restarts_at_insertions))
                TRY(restart_at_insertion(script, row, first, step));
            script_apply(script, visit, row);
            if (!work->options.omits_old_rows || !batch_retracts(&script->rows, row))
                output_row(work, row, script_read(script, visit));
            if (UNLIKELY(is_spent(work, visit))) TRY(script_forget(script, visit, step));
        }
        if (work->options.restarts_each_tick) TRY(restart_groups(script, first, last, step));
    }
    return STATUS_OK;
}

/* ---- The operator ---- */

static Status tick_aggregate_init(Operator *base, Error *error) {
    TickAggregate *self = (TickAggregate *)base;
    self->abandoned = buffer_in(&base->memory);
    return groups_init(&self->groups, base, (GroupsSetup){.entry_bytes = sizeof(Group)}, error);
}

static void tick_aggregate_release(Operator *base) {
    TickAggregate *self = (TickAggregate *)base;
    groups_release(&self->groups);
    buffer_release(&self->abandoned);
}

/* The clock stands still during a step, so no group that this step has touched can expire. */
static void expire_groups(TickAggregate *self, const Step *step) {
    for (KeyEntry *entry; (entry = key_table_next_expired(&self->groups.table, step->now_us));) {
        groups_remove(&self->groups, entry);
        self->base.keys_expired++;
    }
}

/* It works on a copy, which the compiler can keep in registers. */
static Status write_script(Work *shared, Reporting reporting, Step *step) {
    Work work = *shared;
    switch (reporting) {
    case REPORT_CHANGES: TRY(report_changes(&work, step)); break;
    case REPORT_TOUCHED: TRY(report_touched(&work, step)); break;
    case REPORT_TOTALS: TRY(report_totals(&work, step)); break;
    default: TRY(report_running(&work, step)); break;
    }
    *shared = work;
    return script_run(&shared->script, step);
}

static Status tick_aggregate_push(Operator *base, uint32_t input, const Batch *rows, Step *step) {
    (void)input;
    TickAggregate *self = (TickAggregate *)base;
    const AggregatePlan *plan = &base->plan->aggregate;
    expire_groups(self, step);
    Work work = {.retractions = rows->retractions, .options = plan->options};
    Batch counted = *rows;
    if (plan->options.ignores_signs) counted.retractions = NULL;
    work.options.keeps_groups |= plan->always_has_row;
    work.touches = arena_allocate(step->scratch, rows->count, sizeof(Touch));
    if (!work.touches) return fail_memory(step->error);
    Status status = script_begin(&work.script, &self->groups, &counted, &self->abandoned, step);
    if (status == STATUS_OK) status = write_script(&work, plan->reporting, step);
    script_end(&work.script);
    TRY(status);
    if (plan->reporting == REPORT_CHANGES) output_changes(&work);
    return script_emit(&work.script, step);
}

static Status tick_aggregate_start(Operator *base, Step *step) {
    Groups *groups = &((TickAggregate *)base)->groups;
    if (!base->plan->aggregate.always_has_row) return STATUS_OK;
    KeyEntry *entry;
    TRY(key_table_find_or_add_one(&groups->table, NULL, groups->rows_seen++, &entry, step));
    TRY(groups_emit(groups, &(SortEntry){.pointer = entry}, 1, NULL, 0, step));
    outlet_send(&groups->outlet, false, step);
    return STATUS_OK;
}

static int64_t tick_aggregate_next_due(Operator *base, bool on_clock) {
    return on_clock ? key_table_next_expiry(&((TickAggregate *)base)->groups.table) : INT64_MAX;
}

static uint64_t tick_aggregate_count_held(const Operator *base) {
    return ((const TickAggregate *)base)->groups.table.count;
}

static Status tick_aggregate_save(Operator *base, SavedState *out, Step *step) {
    Groups *groups = &((TickAggregate *)base)->groups;
    write_u64(state_part(out, GROUP_UNKEYED), groups->rows_seen);
    SortEntry *entries;
    TRY(key_table_in_order(&groups->table, &entries, step));
    for (uint32_t index = 0; index < groups->table.count; index++) {
        Group *group = entries[index].pointer;
        write_u64(groups_save_entry(groups, &group->entry, out), group->row_count);
    }
    return STATUS_OK;
}

static Status tick_aggregate_restore(Operator *base, KeyGroup group, Reader *in, Step *step) {
    Groups *groups = &((TickAggregate *)base)->groups;
    if (group == GROUP_UNKEYED) {
        groups->rows_seen = read_u64(in);
        return STATUS_OK;
    }
    KeyEntry *entry;
    TRY(groups_restore_entry(groups, in, &entry, step));
    ((Group *)entry)->row_count = (uint32_t)read_u64(in);
    return STATUS_OK;
}

const OperatorClass tick_aggregate_class = {
    .size_bytes = sizeof(TickAggregate),
    .takes_whole_ticks = true,
    .init = tick_aggregate_init,
    .start = tick_aggregate_start,
    .push = tick_aggregate_push,
    .next_due = tick_aggregate_next_due,
    .count_held = tick_aggregate_count_held,
    .save = tick_aggregate_save,
    .restore = tick_aggregate_restore,
    .release = tick_aggregate_release,
};
