/* GROUP BY over endless input. After each tick, every group that the tick changed has its old row
 * retracted and its new one emitted. A group with no rows left is only retracted, and forgotten.
 *
 * To stay vectorised, ticks are taken in runs in which no group is touched by two of them: the old
 * results of a run are computed together, then its rows are applied, then the new results. A
 * batch's last tick may go on in the next batch, so it is reported only then, or when the step
 * ends. */
#include "operator/groups.h"
#include "operator/operators.h"
#include "operator/results.h"

typedef struct {
    KeyEntry entry;
    int64_t row_count;
    uint32_t touch; /* its place in the run's touches, plus one; 0 if it is not in the run */
    bool is_listed_as_empty;
} Group;

typedef struct {
    Group *group;
    Tick tick;
    bool had_row;
} Touch;

typedef struct {
    Operator base;
    Groups groups;
    Buffer touches;
    RowBuffer versions; /* the old row of each touch, and while reporting, then the new ones */
    Buffer emptied;     /* groups to remove once no row in hand can point to them */
} ChangelogAggregate;

static Touch *touches_of(const ChangelogAggregate *self) { return (Touch *)self->touches.data; }

static uint32_t touch_count(const ChangelogAggregate *self) {
    return (uint32_t)(self->touches.length / sizeof(Touch));
}

static Status changelog_init(Operator *base, Error *error) {
    ChangelogAggregate *self = (ChangelogAggregate *)base;
    self->touches = buffer_in(&base->memory);
    self->versions = row_buffer_in(&base->memory);
    self->emptied = buffer_in(&base->memory);
    return groups_init(&self->groups, base, (GroupsSetup){.entry_bytes = sizeof(Group)}, error);
}

static void changelog_release(Operator *base) {
    ChangelogAggregate *self = (ChangelogAggregate *)base;
    groups_release(&self->groups);
    buffer_release(&self->touches);
    row_buffer_release(&self->versions);
    buffer_release(&self->emptied);
}

/* Appends the present rows of the touched groups, from the touch `first` on, to `versions`. */
static Status record_versions(ChangelogAggregate *self, uint32_t first, Results *out, Step *step) {
    Groups *groups = &self->groups;
    uint32_t count = touch_count(self) - first;
    KeyEntry **entries = arena_allocate(step->scratch, count, sizeof(KeyEntry *));
    if (!entries) return fail_memory(step->error);
    for (uint32_t index = 0; index < count; index++)
        entries[index] = &touches_of(self)[first + index].group->entry;
    void **states;
    TRY(group_states(groups, entries, count, &states, step));
    TRY(results_compute(&self->base, groups->accumulators, states, count, out, step));
    TRY(key_table_columns(&groups->table, entries, count, out->columns, step));
    return row_buffer_append(&self->versions, out->columns, self->base.plan->schema.count, NULL,
                             count, step->error);
}

static bool is_unchanged(const ChangelogAggregate *self, uint32_t touch) {
    const RowBuffer *versions = &self->versions;
    for (uint32_t index = self->groups.table.keys.count; index < versions->width; index++) {
        const Column *column = &versions->columns[index];
        if (column_compare(column, touch, column, touch_count(self) + touch) != 0) return false;
    }
    return true;
}

/* The rows of `versions` that are to leave. */
typedef struct {
    uint32_t *rows;
    Tick *ticks;
    uint8_t *retractions;
    uint32_t count;
} Changes;

static void add_change(Changes *changes, uint32_t row, Tick tick, bool retracts) {
    changes->rows[changes->count] = row;
    changes->ticks[changes->count] = tick;
    changes->retractions[changes->count++] = retracts;
}

static Status send_changes(ChangelogAggregate *self, Changes *changes, Step *step) {
    const RowBuffer *versions = &self->versions;
    Column *columns = arena_allocate(step->scratch, versions->width, sizeof *columns);
    if (!columns) return fail_memory(step->error);
    for (uint32_t index = 0; index < versions->width; index++)
        TRY(column_gather(&versions->columns[index], changes->rows, changes->count, step->scratch,
                          &columns[index], step->error));
    Batch rows = {changes->count, versions->width, columns, changes->ticks,
                  .retractions = changes->retractions};
    changes->count = 0;
    return outlet_add(&self->groups.outlet, &rows, step);
}

static Status emit_changes(ChangelogAggregate *self, const Results *now, Step *step) {
    uint32_t count = touch_count(self);
    Changes changes = {
        .rows = arena_allocate(step->scratch, count, 2 * sizeof(uint32_t)),
        .ticks = arena_allocate(step->scratch, count, 2 * sizeof(Tick)),
        .retractions = arena_allocate(step->scratch, count, 2),
    };
    if (!changes.rows || !changes.ticks || !changes.retractions) return fail_memory(step->error);
    for (uint32_t index = 0; index < count; index++) {
        Touch touch = touches_of(self)[index];
        bool is_faulty = touch.group->row_count > 0 && result_is_faulty(now, index);
        bool has_row = touch.group->row_count > 0 && !is_faulty;
        if (is_faulty) {
            TRY(send_changes(self, &changes, step));
            TRY(results_blame(now, index, touch.tick, &self->groups.outlet, step));
        }
        if (touch.had_row && has_row && is_unchanged(self, index)) continue;
        if (touch.had_row) add_change(&changes, index, touch.tick, true);
        if (has_row) add_change(&changes, count + index, touch.tick, false);
    }
    return send_changes(self, &changes, step);
}

static Status report_run(ChangelogAggregate *self, Step *step) {
    if (touch_count(self) == 0) return STATUS_OK;
    ArenaMark mark = arena_mark(step->scratch);
    Results now;
    TRY(record_versions(self, 0, &now, step));
    TRY(emit_changes(self, &now, step));
    arena_rewind(step->scratch, mark);

    for (uint32_t index = 0; index < touch_count(self); index++) {
        Group *group = touches_of(self)[index].group;
        group->touch = 0;
        if (group->row_count > 0) continue;
        accumulators_clear(self->groups.accumulators, group_state(&self->groups, &group->entry));
        if (!group->is_listed_as_empty) buffer_append(&self->emptied, &group, sizeof(Group *));
        group->is_listed_as_empty = true;
    }
    buffer_clear(&self->touches);
    row_buffer_clear(&self->versions);
    return buffer_status(&self->emptied, step->error);
}

static void remove_emptied(ChangelogAggregate *self) {
    Group **groups = (Group **)self->emptied.data;
    for (size_t index = 0; index < self->emptied.length / sizeof(Group *); index++) {
        Group *group = groups[index];
        group->is_listed_as_empty = false;
        if (group->row_count <= 0 && !group->touch) groups_remove(&self->groups, &group->entry);
    }
    buffer_clear(&self->emptied);
}

/* The batch in hand, and how much of it has been applied. */
typedef struct {
    const Batch *rows;
    KeyEntry **entries;
    uint32_t applied;
} Input;

/* Records the old rows of the groups that are new to the run, and applies rows up to `last`. */
static Status apply_until(ChangelogAggregate *self, Input *input, uint32_t last, Step *step) {
    uint32_t recorded = self->versions.count;
    if (recorded < touch_count(self)) {
        ArenaMark mark = arena_mark(step->scratch);
        Results before;
        TRY(record_versions(self, recorded, &before, step));
        for (uint32_t index = 0; index < before.count; index++)
            touches_of(self)[recorded + index].had_row &= !result_is_faulty(&before, index);
        arena_rewind(step->scratch, mark);
    }
    TRY(groups_apply(&self->groups, input->rows, input->applied, last, input->entries, step));
    input->applied = last;
    return STATUS_OK;
}

static bool meets_earlier_tick(const ChangelogAggregate *self, const Input *input, uint32_t first,
                               uint32_t last) {
    for (uint32_t row = first; row < last; row++) {
        const Group *group = (Group *)input->entries[row];
        if (group->touch && touches_of(self)[group->touch - 1].tick != input->rows->ticks[row])
            return true;
    }
    return false;
}

static Status touch_rows(ChangelogAggregate *self, const Input *input, uint32_t first,
                         uint32_t last, Error *error) {
    for (uint32_t row = first; row < last; row++) {
        Group *group = (Group *)input->entries[row];
        bool retracts = batch_retracts(input->rows, row);
        if (!group->touch) {
            Touch touch = {group, input->rows->ticks[row], group->row_count > 0};
            buffer_append(&self->touches, &touch, sizeof touch);
            TRY(buffer_status(&self->touches, error));
            group->touch = touch_count(self);
            if (!touch.had_row) group->entry.ordinal = self->groups.rows_seen + row;
        }
        if (retracts && group->row_count == 0)
            input->entries[row] = NULL; /* it takes back a row of a group that has been forgotten */
        else
            group->row_count += retracts ? -1 : 1;
    }
    return STATUS_OK;
}

static Status take_rows(ChangelogAggregate *self, const Batch *rows, Step *step) {
    Input input = {.rows = rows};
    TRY(groups_find(&self->groups, rows, &input.entries, step));
    for (uint32_t first = 0, last = 0; first < rows->count; first = last) {
        while (last < rows->count && rows->ticks[last] == rows->ticks[first])
            last++;
        bool run_has_earlier_tick =
            touch_count(self) > 0 && touches_of(self)[0].tick != rows->ticks[first];
        if (run_has_earlier_tick &&
            (last == rows->count || meets_earlier_tick(self, &input, first, last))) {
            TRY(apply_until(self, &input, first, step));
            TRY(report_run(self, step));
        }
        TRY(touch_rows(self, &input, first, last, step->error));
    }
    TRY(apply_until(self, &input, rows->count, step));
    self->groups.rows_seen += rows->count;
    return STATUS_OK;
}

/* The clock stands still during a step, so no group that this step has touched can expire. */
static void expire_groups(ChangelogAggregate *self, const Step *step) {
    for (KeyEntry *entry; (entry = key_table_next_expired(&self->groups.table, step->now_us));) {
        groups_remove(&self->groups, entry);
        self->base.keys_expired++;
    }
}

static Status changelog_push(Operator *base, uint32_t input, const Batch *rows, Step *step) {
    (void)input;
    ChangelogAggregate *self = (ChangelogAggregate *)base;
    expire_groups(self, step);
    TRY(take_rows(self, rows, step));
    for (uint32_t index = 0; index < rows->move_count; index++) {
        if (!lane_is_clock(rows->moves[index].lane)) continue;
        TRY(report_run(self, step));
        TRY(outlet_add_move(&self->groups.outlet, rows->moves[index], step));
    }
    if (rows->ends) TRY(report_run(self, step));
    remove_emptied(self);
    if (touch_count(self) > 0) operator_await_end_of_step(base);
    outlet_send(&self->groups.outlet, rows->ends, step);
    return STATUS_OK;
}

static Status changelog_end_step(Operator *base, Step *step) {
    ChangelogAggregate *self = (ChangelogAggregate *)base;
    TRY(report_run(self, step));
    remove_emptied(self);
    outlet_send(&self->groups.outlet, false, step);
    return STATUS_OK;
}

/* The one group is given a row that no accumulator sees, and that nothing will retract. */
static Status changelog_start(Operator *base, Step *step) {
    ChangelogAggregate *self = (ChangelogAggregate *)base;
    if (!base->plan->aggregate.always_has_row) return STATUS_OK;
    const Tick tick = 0;
    KeyEntry *entry;
    TRY(key_table_find_or_add_one(&self->groups.table, NULL, 0, &entry, step));
    Input input = {&(Batch){.ticks = &tick}, &entry, 0};
    TRY(touch_rows(self, &input, 0, 1, step->error));
    TRY(apply_until(self, &input, 0, step));
    return changelog_end_step(base, step);
}

static int64_t changelog_next_due(Operator *base, bool on_clock) {
    return on_clock ? key_table_next_expiry(&((ChangelogAggregate *)base)->groups.table)
                    : INT64_MAX;
}

static uint64_t changelog_count_held(const Operator *base) {
    return ((const ChangelogAggregate *)base)->groups.table.count;
}

static Status changelog_save(Operator *base, SavedState *out, Step *step) {
    Groups *groups = &((ChangelogAggregate *)base)->groups;
    write_u64(state_part(out, GROUP_UNKEYED), groups->rows_seen);
    SortEntry *entries;
    TRY(key_table_in_order(&groups->table, &entries, step));
    for (uint32_t index = 0; index < groups->table.count; index++) {
        Group *group = entries[index].pointer;
        write_i64(groups_save_entry(groups, &group->entry, out), group->row_count);
    }
    return STATUS_OK;
}

static Status changelog_restore(Operator *base, KeyGroup group, Reader *in, Step *step) {
    Groups *groups = &((ChangelogAggregate *)base)->groups;
    if (group == GROUP_UNKEYED) {
        groups->rows_seen = read_u64(in);
        return STATUS_OK;
    }
    KeyEntry *entry;
    TRY(groups_restore_entry(groups, in, &entry, step));
    ((Group *)entry)->row_count = read_i64(in);
    return STATUS_OK;
}

const OperatorClass changelog_aggregate_class = {
    .size_bytes = sizeof(ChangelogAggregate),
    .init = changelog_init,
    .start = changelog_start,
    .push = changelog_push,
    .end_step = changelog_end_step,
    .next_due = changelog_next_due,
    .count_held = changelog_count_held,
    .save = changelog_save,
    .restore = changelog_restore,
    .release = changelog_release,
};
