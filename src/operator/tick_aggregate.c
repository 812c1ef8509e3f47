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
} Touch;

/* The batch in hand. */
typedef struct {
    Script script;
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
    return visit->group->row_count == 0 && !work->options.keeps_groups;
}

/* Applies the rows of one tick, and lists the groups that they touch. */
static ALWAYS_INLINE void take_tick(Work *work, uint32_t first, uint32_t last,
                                    Reporting reporting) {
    Script *script = &work->script;
    uint32_t earlier = work->touch_count;
    for (uint32_t row = first; row < last; row++) {
        Visit *visit = script->visit_of[row];
        if (visit->touch <= earlier) {
            bool reads = reporting == REPORT_CHANGES
                             ? visit->exists
                             : reporting == REPORT_TOUCHED && !work->options.omits_old_rows;
            work->touches[work->touch_count] =
                (Touch){row, reads ? script_read(script, visit) : NO_RESULT, NO_RESULT};
            visit->touch = ++work->touch_count;
        }
        script_apply(script, row);
    }
}

/* Reads the groups that the tick has touched, from `first_touch` on, and forgets those that go. */
static ALWAYS_INLINE Status end_tick(Work *work, uint32_t first_touch, Reporting reporting,
                                     Step *step) {
    Script *script = &work->script;
    for (Touch *touch = work->touches + first_touch; touch < work->touches + work->touch_count;
         touch++) {
        Visit *visit = script->visit_of[touch->row];
        bool has_row = reporting != REPORT_CHANGES || (visit->exists && !is_spent(work, visit));
        if (has_row) touch->after = script_read(script, visit);
        if (UNLIKELY(is_spent(work, visit) || work->options.restarts_each_tick))
            TRY(script_forget(script, visit, step));
    }
    return STATUS_OK;
}

/* ---- Each changed group ---- */

static bool is_unknown(const Column *column, uint32_t row) {
    return column_is_null(column, row) ||
           (column->physical == PHYSICAL_F64 && !isfinite(((const double *)column->values)[row]));
}

static bool are_same_results(const Script *script, uint32_t a, uint32_t b) {
    const AggregatePlan *plan = &script->groups->owner->plan->aggregate;
    for (uint32_t call = 0; call < plan->call_count; call++) {
        const Column *column = &script->results.columns[call];
        if (!column_rows_equal(column, a, b)) return false;
        if (plan->options.repeats_unknowns && is_unknown(column, b)) return false;
    }
    return !script->results.faults[a] && !script->results.faults[b];
}

static Status report_changes(Work *work, Step *step) {
    Script *script = &work->script;
    for (uint32_t first = 0, last; first < script->rows->count; first = last) {
        uint32_t first_touch = work->touch_count;
        last = end_of_tick(script->rows, first);
        take_tick(work, first, last, REPORT_CHANGES);
        TRY(end_tick(work, first_touch, REPORT_CHANGES, step));
    }
    TRY(script_run(script, step));
    for (const Touch *touch = work->touches; touch < work->touches + work->touch_count; touch++) {
        bool had_row = touch->before != NO_RESULT;
        bool has_row = touch->after != NO_RESULT;
        if (had_row && has_row && are_same_results(script, touch->before, touch->after)) continue;
        if (had_row && !work->options.omits_old_rows)
            script_output(script, touch->row, touch->before, true);
        if (has_row) script_output(script, touch->row, touch->after, false);
    }
    return STATUS_OK;
}

/* ---- Each touched group ---- */

static Status report_touched(Work *work, Step *step) {
    Script *script = &work->script;
    for (uint32_t first = 0, last; first < script->rows->count; first = last) {
        work->touch_count = 0;
        last = end_of_tick(script->rows, first);
        take_tick(work, first, last, REPORT_TOUCHED);
        TRY(end_tick(work, 0, REPORT_TOUCHED, step));
        const Touch *end = work->touches + work->touch_count;
        for (const Touch *touch = work->touches; touch < end && !work->options.omits_old_rows;
             touch++)
            script_output(script, touch->row, touch->before, true);
        for (const Touch *touch = work->touches; touch < end; touch++) {
            script_output(script, touch->row, touch->after, false);
            script->visit_of[touch->row]->touch = 0;
        }
    }
    return script_run(script, step);
}

/* ---- Each row ---- */

static ALWAYS_INLINE void output_row(Work *work, uint32_t row, uint32_t result) {
    bool retracts = batch_retracts(work->script.rows, row);
    if (!retracts || !work->options.omits_old_rows)
        script_output(&work->script, row, result, retracts);
}

static Status report_totals(Work *work, Step *step) {
    Script *script = &work->script;
    for (uint32_t first = 0, last; first < script->rows->count; first = last) {
        uint32_t first_touch = work->touch_count;
        last = end_of_tick(script->rows, first);
        take_tick(work, first, last, REPORT_TOTALS);
        TRY(end_tick(work, first_touch, REPORT_TOTALS, step));
        for (uint32_t row = first; row < last; row++)
            output_row(work, row, work->touches[script->visit_of[row]->touch - 1].after);
    }
    return script_run(script, step);
}

static Status restart_groups(Script *script, uint32_t first, uint32_t last, Step *step) {
    for (uint32_t row = first; row < last; row++)
        if (script->visit_of[row]->exists) TRY(script_forget(script, script->visit_of[row], step));
    return STATUS_OK;
}

static Status report_running(Work *work, Step *step) {
    Script *script = &work->script;
    for (uint32_t first = 0, last; first < script->rows->count; first = last) {
        last = end_of_tick(script->rows, first);
        for (uint32_t row = first; row < last; row++) {
            Visit *visit = script->visit_of[row];
            script_apply(script, row);
            if (!work->options.omits_old_rows || !batch_retracts(script->rows, row))
                output_row(work, row, script_read(script, visit));
            if (UNLIKELY(is_spent(work, visit))) TRY(script_forget(script, visit, step));
        }
        if (work->options.restarts_each_tick) TRY(restart_groups(script, first, last, step));
    }
    return script_run(script, step);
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

static Status tick_aggregate_push(Operator *base, uint32_t input, const Batch *rows, Step *step) {
    static Status (*const reports[])(Work * work, Step * step) = {
        [REPORT_CHANGES] = report_changes,
        [REPORT_TOUCHED] = report_touched,
        [REPORT_TOTALS] = report_totals,
        [REPORT_RUNNING] = report_running,
    };
    (void)input;
    TickAggregate *self = (TickAggregate *)base;
    const AggregatePlan *plan = &base->plan->aggregate;
    expire_groups(self, step);
    Work work = {.options = plan->options};
    work.options.keeps_groups |= plan->always_has_row;
    work.touches = arena_allocate(step->scratch, rows->count, sizeof(Touch));
    if (!work.touches) return fail_memory(step->error);
    Status status = script_begin(&work.script, &self->groups, rows, &self->abandoned, step);
    if (status == STATUS_OK) status = reports[plan->reporting](&work, step);
    script_end(&work.script);
    TRY(status);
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
