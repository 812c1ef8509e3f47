#include "connector/file_options.h"

#include <sys/stat.h>

#include "base/name.h"
#include "connector/file_codec.h"
#include "format/time_unit.h"
#include "value/option.h"

static Status refuse_known_format(Bytes name, Error *error) {
    if (!name_matches(name, "avro") && !name_matches(name, "parquet")) return STATUS_OK;
    Status status =
        fail(error, STATUS_UNSUPPORTED, "format \"%s\" is not supported", excerpt(name).text);
    error_hint(error, "Convert the file to CSV or JSON lines.");
    return status;
}

static Status set_path(FileOptions *options, OptionText option) {
    options->path = option.value;
    return STATUS_OK;
}

static Status set_glob(FileOptions *options, OptionText option) {
    options->glob = option.value;
    return STATUS_OK;
}

static Status set_format(FileOptions *options, OptionText option) {
    TRY(refuse_known_format(bytes_of(option.value), option.error));
    Format format = format_named(option.value);
    if (format == FORMAT_UNKNOWN || format == FORMAT_TABLE)
        return option_fail(option, "csv, jsonl or json-flat");
    options->format = format;
    return STATUS_OK;
}

static Status set_follow(FileOptions *options, OptionText option) {
    return option_read_flag(option, &options->follows);
}

static Status set_ignore_missing(FileOptions *options, OptionText option) {
    return option_read_flag(option, &options->ignores_missing);
}

static Status set_timestamp_unit(FileOptions *options, OptionText option) {
    for (size_t at = 0; at < LENGTH(time_units); at++) {
        if (!name_equal(option.value, time_units[at].name)) continue;
        options->timestamp_unit_ns = time_units[at].length_ns;
        return STATUS_OK;
    }
    return option_fail(option, "s, ms, us or ns");
}

static Status set_partition_by(FileOptions *options, OptionText option) {
    options->partition_by = option.value;
    return STATUS_OK;
}

static Status set_partition_time(FileOptions *options, OptionText option) {
    options->partition_time = option.value;
    return STATUS_OK;
}

static Status set_complete_after(FileOptions *options, OptionText option) {
    return option_read_duration(option, &options->complete_after_us);
}

/* It matters only to a cluster. */
static Status set_shared_file_system(FileOptions *options, OptionText option) {
    (void)options;
    bool is_shared;
    return option_read_flag(option, &is_shared);
}

Status file_options_set(FileOptions *options, const char *key, const char *value, Error *error) {
    static const struct {
        const char *key;
        Status (*set)(FileOptions *options, OptionText option);
    } known[] = {
        {"path", set_path},
        {"glob", set_glob},
        {"format", set_format},
        {"follow", set_follow},
        {"timestampUnit", set_timestamp_unit},
        {"ignoreFileNotFound", set_ignore_missing},
        {"partitionBy", set_partition_by},
        {"partitionTime", set_partition_time},
        {"completeAfter", set_complete_after},
        {"sharedFileSystem", set_shared_file_system},
    };
    Suggestion suggestion = suggestion_for(key);
    for (size_t at = 0; at < LENGTH(known); at++) {
        if (name_equal(key, known[at].key))
            return known[at].set(options, (OptionText){known[at].key, value, error});
        suggestion_offer(&suggestion, known[at].key);
    }
    Status status =
        fail(error, STATUS_UNDEFINED_OBJECT, "option '%s' does not exist for a File mapping",
             excerpt(bytes_of(key)).text);
    error_hint(error, "It has path, glob, format, follow, timestampUnit, ignoreFileNotFound, "
                      "partitionBy, partitionTime and completeAfter.");
    return suggestion_hint(&suggestion, error, status);
}

Status file_options_check(const FileOptions *options, Error *error) {
    if (options->path) return STATUS_OK;
    return fail(error, STATUS_INVALID, "a File mapping needs the option 'path'");
}

/* What follows the last dot, not counting `.gz` and the like. */
static Bytes extension_of(const char *name) {
    const Codec *codec = codec_of_name(name);
    size_t end = strlen(name) - (codec ? strlen(codec->extension) : 0);
    size_t start = end;
    while (start > 0 && name[start - 1] != '.')
        start--;
    return (Bytes){name + start, start > 0 ? end - start : 0};
}

Status file_options_format(const FileOptions *options, const char *name, Format *out,
                           Error *error) {
    *out = options->format;
    if (*out != FORMAT_UNKNOWN) return STATUS_OK;
    Bytes extension = extension_of(name);
    if (name_matches(extension, "csv")) *out = FORMAT_CSV;
    if (name_matches(extension, "jsonl") || name_matches(extension, "ndjson") ||
        name_matches(extension, "json"))
        *out = FORMAT_JSONL;
    return refuse_known_format(extension, error);
}

bool file_is_standard_input(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "stdin") == 0 || strcmp(path, "/dev/stdin") == 0;
}

bool file_is_pipe(const char *path) {
    struct stat facts;
    if (file_is_standard_input(path)) return true;
    return stat(path, &facts) == 0 && !S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode);
}
