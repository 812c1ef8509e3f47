/* Work goes in rounds. A round lists the files, reads on in the open one if it has grown, and then
 * visits in name order each whose size is not what was read of it. A round that finds nothing ends
 * in a wait.
 *
 * The open file stays open when its name has gone, since its writer may not have noticed yet. It is
 * finished once some other file has news. */
#include "connector/file_follow.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/integer.h"

enum { TAIL_BYTES = 256 };

/* How much of a file has been read. The hash of the last bytes shows a file that was cut and has
 * grown again, which its size does not. */
typedef struct {
    uint64_t stored_bytes;
    uint64_t tail_hash;
} Progress;

typedef struct {
    FileIdentity identity;
    const char *name; /* as it was when last opened; NULL until then */
    Progress progress;
    CursorMark mark;
} Bookmark;

struct Follower {
    Memory *memory;
    const FileOptions *options;
    FileWatch watch;
    Arena names;

    Arena round;
    FileList list;
    size_t next;         /* in the list, to be visited */
    Bookmark *bookmarks; /* one for each file listed, in order of identity */
    size_t bookmark_count;
    size_t bookmark_capacity;

    FileIdentity open_identity;
    Progress open_progress;
    bool is_waiting;
};

static int compare_identities(const void *first, const void *second) {
    const FileIdentity *a = first;
    const FileIdentity *b = second;
    if (a->device != b->device) return a->device < b->device ? -1 : 1;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

static Bookmark *find_bookmark(const Follower *follower, FileIdentity identity) {
    if (follower->bookmark_count == 0) return NULL;
    return bsearch(&identity, follower->bookmarks, follower->bookmark_count, sizeof(Bookmark),
                   compare_identities);
}

static void free_bookmarks(Follower *follower) {
    for (size_t at = 0; at < follower->bookmark_count; at++)
        buffer_release(&follower->bookmarks[at].mark.reader);
    memory_free(follower->memory, follower->bookmarks,
                follower->bookmark_capacity * sizeof(Bookmark));
}

/* Gives each listed file a bookmark, its old one if it has one. Links to one file share it. */
static Status renew_bookmarks(Follower *follower, Error *error) {
    const FileList *list = &follower->list;
    Bookmark *fresh = memory_zeroed(follower->memory, list->count, sizeof *fresh);
    if (!fresh) return fail_memory(error);
    for (size_t at = 0; at < list->count; at++)
        fresh[at] =
            (Bookmark){list->files[at].identity, .mark.reader = buffer_in(follower->memory)};
    qsort(fresh, list->count, sizeof *fresh, compare_identities);

    size_t count = 0;
    for (size_t at = 0; at < list->count; at++) {
        if (count > 0 && compare_identities(&fresh[count - 1], &fresh[at]) == 0) continue;
        Bookmark *old = find_bookmark(follower, fresh[at].identity);
        fresh[count++] = old ? *old : fresh[at];
        if (old) old->mark.reader = buffer_in(follower->memory);
    }
    free_bookmarks(follower);
    follower->bookmarks = fresh;
    follower->bookmark_count = count;
    follower->bookmark_capacity = list->count;
    return STATUS_OK;
}

static Status begin_round(Follower *follower, Error *error) {
    watch_reset(&follower->watch);
    arena_reset(&follower->round);
    follower->next = 0;
    TRY(file_list(follower->options, &follower->watch, &follower->round, &follower->list, error));
    return renew_bookmarks(follower, error);
}

static Progress progress_at(int descriptor, uint64_t stored_bytes) {
    char tail[TAIL_BYTES];
    size_t length = min_size(stored_bytes, sizeof tail);
    ssize_t count = pread(descriptor, tail, length, (off_t)(stored_bytes - length));
    return (Progress){stored_bytes, hash_bytes(0, (Bytes){tail, count > 0 ? (size_t)count : 0})};
}

static bool is_rewritten(int descriptor, const struct stat *facts, Progress progress) {
    return (uint64_t)facts->st_size < progress.stored_bytes ||
           progress_at(descriptor, progress.stored_bytes).tail_hash != progress.tail_hash;
}

/* Moves on to the next file of this round that has news and is not open, if there is one. */
static bool find_news(Follower *follower, const FileCursor *cursor) {
    for (; follower->next < follower->list.count; follower->next++) {
        const ListedFile *file = &follower->list.files[follower->next];
        if (cursor->lines && compare_identities(&file->identity, &follower->open_identity) == 0)
            continue;
        if (file->size_bytes != find_bookmark(follower, file->identity)->progress.stored_bytes)
            return true;
    }
    return false;
}

/* Lets the open file come to an end, so that half a line in it is not lost unseen. */
static void finish_open_file(Follower *follower, FileInput *input) {
    input->kind = INPUT_FILE;
    Bookmark *bookmark = find_bookmark(follower, follower->open_identity);
    if (bookmark) bookmark->progress = (Progress){0};
}

static Status check_open_file(Follower *follower, FileInput *input, bool *has_more, Error *error) {
    struct stat facts;
    if (fstat(input->descriptor, &facts) != 0) return fail_system(error, "read", input->name);
    *has_more = (uint64_t)facts.st_size > input->stored_bytes;
    if (!is_rewritten(input->descriptor, &facts, follower->open_progress)) return STATUS_OK;
    input->stored_limit = input->stored_bytes;
    finish_open_file(follower, input);
    *has_more = true;
    return STATUS_OK;
}

static Status leave_open_file(Follower *follower, FileCursor *cursor, FollowAdvice *advice,
                              Error *error) {
    Bookmark *bookmark = find_bookmark(follower, follower->open_identity);
    if (!bookmark) {
        finish_open_file(follower, &cursor->lines->input);
        *advice = FOLLOW_READ_ON;
        return STATUS_OK;
    }
    bookmark->progress = follower->open_progress;
    return cursor_save(cursor, &bookmark->mark, error);
}

static Status advise(Follower *follower, FileCursor *cursor, FollowAdvice *advice, Error *error) {
    if (!find_news(follower, cursor)) {
        bool has_more = false;
        TRY(begin_round(follower, error));
        if (cursor->lines) TRY(check_open_file(follower, &cursor->lines->input, &has_more, error));
        *advice = has_more ? FOLLOW_READ_ON : FOLLOW_WAIT;
        if (has_more || !find_news(follower, cursor)) return STATUS_OK;
    }
    *advice = FOLLOW_SWITCH;
    return cursor->lines ? leave_open_file(follower, cursor, advice, error) : STATUS_OK;
}

Status follower_advise(Follower *follower, FileCursor *cursor, FollowAdvice *advice,
                       const char **name, Error *error) {
    if (cursor->lines && !follower->is_waiting) {
        const FileInput *input = &cursor->lines->input;
        follower->open_progress = progress_at(input->descriptor, input->stored_bytes);
    }
    TRY(advise(follower, cursor, advice, error));
    follower->is_waiting = *advice == FOLLOW_WAIT;
    if (*advice == FOLLOW_SWITCH) *name = follower->list.files[follower->next++].name;
    return STATUS_OK;
}

Status follower_take_up(Follower *follower, FileCursor *cursor, Error *error) {
    FileInput *input = &cursor->lines->input;
    struct stat facts;
    if (fstat(input->descriptor, &facts) != 0) return fail_system(error, "read", input->name);
    follower->open_identity = file_identity(&facts);

    /* There is no bookmark if the name has passed to a new file since it was listed. */
    Bookmark *bookmark = find_bookmark(follower, follower->open_identity);
    bool has_name = bookmark && bookmark->name && strcmp(bookmark->name, input->name) == 0;
    const char *name =
        has_name ? bookmark->name : arena_string(&follower->names, bytes_of(input->name));
    if (!name) return fail_memory(error);
    input->name = name;
    if (!bookmark) return STATUS_OK;

    bookmark->name = name;
    bool has_begun = bookmark->progress.stored_bytes > 0;
    if (!has_begun || is_rewritten(input->descriptor, &facts, bookmark->progress)) return STATUS_OK;
    return cursor_restore(cursor, &bookmark->mark, error);
}

const FileWatch *follower_watch(const Follower *follower) { return &follower->watch; }

Status follower_new(Memory *memory, const FileOptions *options, Follower **out, Error *error) {
    Follower *follower = memory_allocate(memory, sizeof *follower);
    if (!follower) return fail_memory(error);
    *follower = (Follower){
        .memory = memory,
        .options = options,
        .watch = watch_open(),
        .names = arena_in(memory),
        .round = arena_in(memory),
    };
    Status status = begin_round(follower, error);
    bool is_missing = follower->list.count == 0 && !follower->list.is_pattern;
    if (status == STATUS_OK && is_missing && !options->ignores_missing)
        status = fail_no_files(options, &follower->list, error);
    if (status == STATUS_OK)
        *out = follower;
    else
        follower_free(follower);
    return status;
}

void follower_free(Follower *follower) {
    if (!follower) return;
    watch_release(&follower->watch);
    free_bookmarks(follower);
    arena_release(&follower->names);
    arena_release(&follower->round);
    memory_free(follower->memory, follower, sizeof *follower);
}
