/*
 * The content goes to a file without a name, which no crash can leave behind. Committing copies
 * it to a named one and renames that, with signals held back.
 */
#include "os/output.h"

#include "base/buffer.h"
#include "base/text.h"
#include "os/path.h"
#include "os/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40, CHUNK_SIZE = 64 * 1024 };

struct output {
    FILE *stream;
    char *name; /* for messages */
    char *target; /* NULL when the stream is the destination itself */
    mode_t denied;
    bool is_private, keeps_original, kept_original;
    const char *(*next_name)(void *context);
    void *context;
};

static void release(struct output *output)
{
    if (output->stream && output->stream != stdout)
        fclose(output->stream);
    free(output->name);
    free(output->target);
    free(output);
}

/* Where symbolic links lead, even to a file that is not there yet. The caller frees it. */
static char *follow_links(const char *name)
{
    struct buffer path = { 0 };
    char link[PATH_MAX];
    buffer_add_text(&path, name);
    for (int hops = 0; hops < MOST_LINKS; hops++) {
        ssize_t size = readlink(path.data, link, sizeof link);
        if (size <= 0)
            break;
        const char *slash = strrchr(path.data, '/');
        buffer_truncate(&path, link[0] != '/' && slash ? (size_t)(slash + 1 - path.data) : 0);
        buffer_add(&path, link, (size_t)size);
    }
    return path.data;
}

static FILE *open_draft(struct output *output)
{
    /* This also refuses links that go in a circle, or that the system would not follow. */
    if (access(output->name, W_OK) != 0 && errno != ENOENT)
        return NULL;
    output->target = follow_links(output->name);

    char *copy = copy_text(output->target);
    int descriptor = open_unlinked(dirname(copy));
    int cause = errno;
    free(copy);
    errno = cause;
    return descriptor < 0 ? NULL : fdopen(descriptor, "w");
}

static bool writes_to(int descriptor, const struct stat *file)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && status.st_dev == file->st_dev &&
           status.st_ino == file->st_ino && (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

/* Replacing the file behind /dev/stdout would lose what others wrote to it, such as a build log. */
static FILE *open_existing(struct output *output, const struct stat *file)
{
    const char *name = output->name;
    bool is_numbered =
        text_starts_with(name, "/dev/fd/") || text_starts_with(name, "/proc/self/fd/");
    int inherited[] = { is_numbered ? (int)strtol(path_base_name(name), NULL, 10) : -1,
                        STDOUT_FILENO, STDERR_FILENO };
    for (size_t i = 0; i < COUNT_OF(inherited); i++)
        if (writes_to(inherited[i], file))
            return fdopen(fcntl(inherited[i], F_DUPFD_CLOEXEC, 3), "w");
    return S_ISREG(file->st_mode) ? open_draft(output) : fopen(name, "w");
}

static bool fail_to_write(const struct output *output, struct error *error)
{
    return FAIL(error, ERROR_INPUT, "%s: cannot write: %s", output->name,
                strerror(errno ? errno : EIO));
}

struct output *output_open(const char *path, struct error *error)
{
    if (path && !*path) {
        error_set(error, ERROR_USAGE, "the name of the output file is empty");
        return NULL;
    }
    struct output *output = allocate(1, sizeof *output);
    bool is_standard = !path || strcmp(path, "-") == 0;
    output->name = copy_text(is_standard ? "standard output" : path);

    struct stat status;
    if (is_standard)
        output->stream = stdout;
    else if (stat(path, &status) == 0)
        output->stream = open_existing(output, &status);
    else
        output->stream = open_draft(output);

    if (output->stream)
        return output;
    fail_to_write(output, error);
    release(output);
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

void output_protect_like(struct output *output, const char *path)
{
    struct stat status;
    if (path && regular_file_status(path, &status))
        output->denied |=
            (status.st_mode & S_IRGRP ? 0 : S_IRWXG) | (status.st_mode & S_IROTH ? 0 : S_IRWXO);
}

void output_keep_private(struct output *output)
{
    output->is_private = true;
    output->denied = S_IRWXG | S_IRWXO;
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

static bool copy_draft(int draft, int descriptor, const struct progress *progress)
{
    uint8_t chunk[CHUNK_SIZE];
    ssize_t got;
    for (off_t offset = 0; (got = pread(draft, chunk, sizeof chunk, offset)) > 0; offset += got) {
        if (progress_cancelled(progress) || !write_all(descriptor, bytes_of(chunk, (size_t)got)))
            return false;
    }
    return got == 0;
}

bool output_copy_recording(struct output *output, const struct file *recording,
                           struct progress *progress, struct error *error)
{
    output->denied = S_IRWXG | S_IRWXO;
    return copy_draft(file_descriptor(recording), fileno(output->stream), progress) ||
           (progress_update(progress, 0, error) && fail_to_write(output, error));
}

static bool changes_nothing(const struct output *output)
{
    int original = open(output->target, O_RDONLY | O_CLOEXEC);
    uint8_t before[CHUNK_SIZE / 4], after[sizeof before];
    ssize_t got = 1;
    bool is_same = original >= 0;
    for (off_t offset = 0; is_same && got > 0; offset += got) {
        got = pread(original, before, sizeof before, offset);
        is_same = got >= 0 && pread(fileno(output->stream), after, sizeof after, offset) == got &&
                  memcmp(before, after, (size_t)got) == 0;
    }
    if (original >= 0)
        close(original);
    return is_same;
}

static bool move_original_aside(struct output *output)
{
    char old[PATH_MAX + sizeof OLD_SUFFIX];
    snprintf(old, sizeof old, "%s" OLD_SUFFIX, output->target);
    bool is_wanted = !path_is_taken(old) && !changes_nothing(output);
    output->kept_original = is_wanted && rename(output->target, old) == 0;
    return output->kept_original || !is_wanted;
}

/* An empty file holds the name against another stackdive that has made up the same one. */
static bool reserve_name(struct output *output)
{
    int descriptor;
    while ((descriptor = open(output->target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) < 0 &&
           errno == EEXIST) {
        free(output->target);
        output->target = copy_text(output->next_name(output->context));
    }
    return descriptor >= 0 && close(descriptor) == 0;
}

/* It is never more open than it will be in the end. */
static int create_copy(const struct output *output, const char *temporary)
{
    struct stat replaced;
    bool replaces =
        !output->next_name && !output->is_private && stat(output->target, &replaced) == 0;
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                          replaces ? 0600 : 0666 & ~output->denied);
    if (descriptor < 0 || !replaces)
        return descriptor;

    /* Only root can give a file away. What one group was allowed must not pass to another. */
    bool keeps_group = fchown(descriptor, replaced.st_uid, replaced.st_gid) == 0 ||
                       fchown(descriptor, (uid_t)-1, replaced.st_gid) == 0;
    mode_t mode = replaced.st_mode & 0777;
    fchmod(descriptor, keeps_group ? mode : mode & (0707 | (mode & 07) << 3));
    return descriptor;
}

static bool publish_as(struct output *output, const char *temporary,
                       const struct progress *progress)
{
    int descriptor = create_copy(output, temporary);
    if (descriptor < 0)
        return false;

    bool copied = copy_draft(fileno(output->stream), descriptor, progress);
    if (close(descriptor) == 0 && copied &&
        (!output->keeps_original || move_original_aside(output)) &&
        (!output->next_name || reserve_name(output)) && rename(temporary, output->target) == 0)
        return true;

    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

static bool publish(struct output *output, const struct progress *progress, struct error *error)
{
    /* The draft's inode number is unique in its folder for as long as the draft is open. */
    struct stat draft = { 0 };
    fstat(fileno(output->stream), &draft);
    char *copy = copy_text(output->target);
    struct buffer temporary = { 0 };
    buffer_format(&temporary, "%s/.stackdive-%ld-%ju", dirname(copy), (long)getpid(),
                  (uintmax_t)draft.st_ino);
    free(copy);

    sigset_t before = signals_hold();
    bool published = publish_as(output, temporary.data, progress) ||
                     (progress_cancelled(progress) ? FAIL(error, ERROR_CANCELLED, "cancelled")
                                                   : fail_to_write(output, error));
    signals_resume(&before);
    buffer_free(&temporary);
    return published;
}

bool output_commit_watched(struct output *output, struct progress *progress, bool *kept_original,
                           struct error *error)
{
    bool done =
        (fflush(output->stream) == 0 && !ferror(output->stream)) || fail_to_write(output, error);
    if (done && output->target)
        done = publish(output, progress, error);
    if (kept_original)
        *kept_original = output->kept_original;
    release(output);
    return done;
}

bool output_commit(struct output *output, struct error *error)
{
    return output_commit_watched(output, NULL, NULL, error);
}

void output_discard(struct output *output)
{
    if (output)
        release(output);
}
