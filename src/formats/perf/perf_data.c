#include "formats/perf/perf_data.h"

#include "base/cursor.h"
#include "base/number.h"
#include "base/text.h"
#include "os/command.h"
#include "os/path.h"

#include <errno.h>

bool perf_data_is_recording(const struct member *member)
{
    return bytes_start_with(member->head, "PERFILE2") || bytes_start_with(member->head, "2ELIFREP");
}

static bool is_recording_folder(const char *path)
{
    static const char *const signs[] = { "data.0", "kcore_dir" };
    struct buffer sign = { 0 };
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        buffer_truncate(&sign, 0);
        buffer_format(&sign, "%s/%s", path, signs[i]);
        found |= path_exists(sign.data);
    }
    buffer_free(&sign);
    return found;
}

const char *perf_data_file_of(struct arena *arena, const char *path)
{
    if (strcmp(path, "-") == 0 || !is_recording_folder(path))
        return path;
    return arena_format(arena, "%s%sdata", path, text_ends_with(path, "/") ? "" : "/");
}

/* perf takes "-" for its pipe format alone, but seeks in /dev/stdin as in any file. */
static const char *path_for_perf(struct arena *arena, const struct input *input,
                                 const struct file *file)
{
    const char *path = input_path(input);
    if (!path || !file_is_at(file, path))
        return "/dev/stdin";
    const char *name = path_base_name(path);
    const char *folder = arena_format(arena, "%.*s.", (int)(name - path), path);
    return strcmp(name, "data") == 0 && is_recording_folder(folder) ? folder : path;
}

/*
 * perf reads nothing of a file that ends before its records do, or makes up a sample from the zeros
 * past the end. A recording that went to a pipe has a shorter header, without their size.
 */
static bool has_all_records(const struct read_request *request, const struct file *file,
                            struct error *error)
{
    enum { PIPE_HEADER_SIZE = 16, ATTRIBUTE_FIELDS_SIZE = 24 };
    struct bytes head = input_member(request->input, request->member)->head;
    struct cursor c = cursor_over(head);
    bool is_little_endian = bytes_start_with(head, "PERFILE2");
    cursor_u64(&c);
    uint64_t header_size = cursor_u64(&c);
    cursor_skip(&c, ATTRIBUTE_FIELDS_SIZE);
    uint64_t start = cursor_u64(&c), size = cursor_u64(&c), end = file_size(file);
    if (!cursor_ok(&c) || !is_little_endian || header_size <= PIPE_HEADER_SIZE ||
        (start <= end && size <= end - start))
        return true;
    return FAIL(error, ERROR_INPUT,
                "%s: the file is cut or damaged: it ends at byte %s and its records at byte %s, "
                "so perf can read none of them; copy or record it again",
                request->label, number_grouped((double)end, 0).text,
                number_grouped((double)start + (double)size, 0).text);
}

struct stream *perf_data_as_text(const struct read_request *request, struct error *error)
{
    struct warnings *warnings = &request->trace->warnings;
    struct file *file =
        input_file(request->input, request->member, warnings, request->progress, error);
    if (!file)
        return NULL;
    if (!has_all_records(request, file, error)) {
        file_close(file);
        return NULL;
    }

    struct arena arena = { 0 };
    /* A field after "+" is added to the defaults, which perf fits to what was recorded. */
    const char *const arguments[] = {
        "perf",
        "script",
        "-i",
        path_for_perf(&arena, request->input, file),
        "-F",
        "+pid,+period,+ip,+sym,+dso",
        "--ns",
        "--max-stack=1024",
        "--show-lost-events",
        "--show-task-events",
        NULL,
    };
    struct command command = { "perf script", arguments, file, warnings, request->progress };
    static const struct stream_source source = { command_read, command_bytes_read, command_close,
                                                 NULL };
    struct running_command *perf = command_start(&command, error);
    struct stream *text = perf ? stream_new(&source, perf, 0) : NULL;
    if (!text && errno == ENOENT)
        error_set(error, ERROR_INPUT,
                  "this is perf's own binary format, and perf is not on the PATH; install it, or "
                  "convert the file where it was recorded: perf script -i FILE -F +pid >perf.txt");
    if (!text)
        error_prefix(error, request->label);
    file_close(file);
    arena_free(&arena);
    return text;
}
