/*
 * The content goes to a draft, which no crash can leave behind. Committing has the system copy
 * that to a lasting file and rename it, while nothing can interrupt.
 */
#include "os/output.h"

#include "os/path.h"
#include "os/system.h"

#include <errno.h>

enum { CHUNK_SIZE = 16 * 1024 };

static bool fail_to_write(const struct output *output, const struct progress *progress,
                          struct error *error)
{
    if (progress_cancelled(progress))
        return FAIL(error, ERROR_CANCELLED, "cancelled");
    return FAIL(error, ERROR_INPUT, "%s: cannot write: %s",
                output->stream == stdout ? "standard output" : output->name,
                cause_text(errno ? errno : EIO));
}

struct output *output_open(const char *path, struct error *error)
{
    if (path && !*path) {
        error_set(error, ERROR_USAGE, "the name of the output file is empty");
        return NULL;
    }
    struct output *output = allocate(1, sizeof *output);
    output->name = arena_text(&output->arena, path ? path : "-");
    output->stream = strcmp(output->name, "-") == 0 ? stdout : system_open_output(output);
    if (output->stream && output->target)
        setvbuf(output->stream, arena_allocate(&output->arena, CHUNK_SIZE, 1), _IOFBF, CHUNK_SIZE);
    if (output->stream)
        return output;
    fail_to_write(output, NULL, error);
    output_discard(output);
    return NULL;
}

FILE *output_stream(struct output *output)
{
    return output->stream;
}

bool output_is_direct(const struct output *output)
{
    return !output->target;
}

bool output_copy_recording(struct output *output, const struct file *recording,
                           struct progress *progress, struct error *error)
{
    struct file draft = file_behind(output->stream);
    output->is_closed_to_group = output->is_closed_to_others = true;
    return file_copy(recording, &draft, progress) || fail_to_write(output, progress, error);
}

void output_keep_private(struct output *output)
{
    output->is_closed_to_group = output->is_closed_to_others = output->stays_private = true;
}

void output_keep_original(struct output *output)
{
    output->keeps_original = true;
}

void output_take_free_name(struct output *output, const char *(*next)(void *), void *context)
{
    output->next_name = next;
    output->context = context;
}

static bool has_content_of(const char *path, const struct file *draft)
{
    struct file *original = file_open(path, &(struct error){ 0 });
    uint8_t before[CHUNK_SIZE], after[CHUNK_SIZE];
    bool is_same = original && file_size(original) == file_size(draft);
    for (uint64_t done = 0; is_same && done < file_size(draft); done += CHUNK_SIZE) {
        size_t got = file_read_at(original, done, before, CHUNK_SIZE);
        is_same = got > 0 && file_read_at(draft, done, after, CHUNK_SIZE) == got &&
                  memcmp(before, after, got) == 0;
    }
    file_close(original);
    return is_same;
}

const char *output_name_for_original(struct output *output, const struct file *draft)
{
    const char *old = arena_format(&output->arena, "%s" OLD_SUFFIX, output->target);
    return output->keeps_original && !path_is_taken(old) && !has_content_of(output->target, draft)
               ? old
               : NULL;
}

bool output_commit_watched(struct output *output, struct progress *progress, bool *kept_original,
                           struct error *error)
{
    bool done = fflush(output->stream) == 0 && !ferror(output->stream);
    end_if_reader_is_gone();
    if (done && output->target) {
        struct file draft = file_behind(output->stream);
        file_refresh(&draft);
        done = system_publish(output, &draft, progress);
    }
    if (!done)
        fail_to_write(output, progress, error);
    if (kept_original)
        *kept_original = output->kept_original;
    output_discard(output);
    return done;
}

bool output_commit(struct output *output, struct error *error)
{
    return output_commit_watched(output, NULL, NULL, error);
}

void output_discard(struct output *output)
{
    if (!output)
        return;
    if (output->stream && output->stream != stdout)
        fclose(output->stream);
    arena_free(&output->arena);
    free(output);
}
