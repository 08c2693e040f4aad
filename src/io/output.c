/*
 * The content goes to a file without a name, which no crash can leave behind. Committing copies
 * it to a named one and renames that, with signals held back.
 */
#include "io/output.h"

#include "base/buffer.h"
#include "base/text.h"
#include "base/thread.h"
#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

struct output {
    FILE *stream;
    char *name; /* for messages */
    char *target; /* NULL when the stream is the destination itself */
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

static bool copy_draft(int draft, int descriptor)
{
    uint8_t chunk[64 * 1024];
    ssize_t got;
    for (off_t offset = 0; (got = pread(draft, chunk, sizeof chunk, offset)) > 0; offset += got) {
        if (!write_all(descriptor, bytes_of(chunk, (size_t)got)))
            return false;
    }
    return got == 0;
}

static bool publish_as(const struct output *output, const char *temporary)
{
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return false;

    struct stat replaced;
    if (stat(output->target, &replaced) == 0)
        fchmod(descriptor, replaced.st_mode & 0777);
    bool copied = copy_draft(fileno(output->stream), descriptor);
    if (close(descriptor) == 0 && copied && rename(temporary, output->target) == 0)
        return true;

    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

static bool publish(const struct output *output, struct error *error)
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
    bool published = publish_as(output, temporary.data) || fail_to_write(output, error);
    signals_resume(&before);
    buffer_free(&temporary);
    return published;
}

bool output_commit(struct output *output, struct error *error)
{
    bool done =
        (fflush(output->stream) == 0 && !ferror(output->stream)) || fail_to_write(output, error);
    if (done && output->target)
        done = publish(output, error);
    release(output);
    return done;
}

void output_discard(struct output *output)
{
    if (output)
        release(output);
}

static bool identify(const char *path, struct stat *status)
{
    return (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, status) : stat(path, status)) == 0 &&
           S_ISREG(status->st_mode);
}

bool same_file(const char *a, const char *b)
{
    struct stat first, second;
    return identify(a, &first) && identify(b, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
