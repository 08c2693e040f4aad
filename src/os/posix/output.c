/* A draft is a file without a name. */
#include "os/output.h"

#include "base/text.h"
#include "os/path.h"
#include "os/posix.h"
#include "os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

/* Returns where symbolic links lead, even to a file that is not there yet. */
static const char *follow_links(struct arena *arena, const char *path)
{
    char link[PATH_MAX];
    for (int hops = 0; hops < MOST_LINKS; hops++) {
        ssize_t size = readlink(path, link, sizeof link);
        if (size <= 0)
            break;
        int folder_size = link[0] == '/' ? 0 : (int)(path_last_part(path) - path);
        path = arena_format(arena, "%.*s%.*s", folder_size, path, (int)size, link);
    }
    return path;
}

static const char *target_folder(struct output *output)
{
    return dirname(arena_text(&output->arena, output->target));
}

static FILE *open_draft(struct output *output)
{
    /* This also refuses links that go in a circle, or that the system would not follow. */
    if (access(output->name, W_OK) != 0 && errno != ENOENT)
        return NULL;
    output->target = follow_links(&output->arena, output->name);
    int descriptor = open_unlinked(target_folder(output));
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

FILE *system_open_output(struct output *output)
{
    struct stat status;
    return stat(output->name, &status) == 0 ? open_existing(output, &status) : open_draft(output);
}

void output_protect_like(struct output *output, const char *path)
{
    struct stat status;
    if (!path || !regular_file_status(path, &status))
        return;
    output->is_closed_to_group |= !(status.st_mode & S_IRGRP);
    output->is_closed_to_others |= !(status.st_mode & S_IROTH);
}

static bool move_original_aside(struct output *output, const struct file *draft)
{
    const char *old = output_name_for_original(output, draft);
    output->kept_original = old && rename(output->target, old) == 0;
    return output->kept_original || !old;
}

/* An empty file holds the name against another stackdive that has made up the same one. */
static bool reserve_name(struct output *output)
{
    int descriptor;
    while ((descriptor = open(output->target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) < 0 &&
           errno == EEXIST)
        output->target = arena_text(&output->arena, output->next_name(output->context));
    return descriptor >= 0 && close(descriptor) == 0;
}

/* It is never more open than it will be in the end. */
static int create_copy(const struct output *output, const char *temporary)
{
    struct stat replaced;
    bool replaces =
        !output->next_name && !output->stays_private && stat(output->target, &replaced) == 0;
    mode_t denied =
        (output->is_closed_to_group ? S_IRWXG : 0) | (output->is_closed_to_others ? S_IRWXO : 0);
    int descriptor =
        open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666 & ~denied);
    if (descriptor < 0 || !replaces)
        return descriptor;

    /* Only root can give a file away. What one group was allowed must not pass to another. */
    bool keeps_group = fchown(descriptor, replaced.st_uid, replaced.st_gid) == 0 ||
                       fchown(descriptor, (uid_t)-1, replaced.st_gid) == 0;
    mode_t mode = replaced.st_mode & 0777;
    fchmod(descriptor, keeps_group ? mode : mode & (0707 | (mode & 07) << 3));
    return descriptor;
}

static bool publish_as(struct output *output, const char *temporary, const struct file *draft,
                       const struct progress *progress)
{
    int descriptor = create_copy(output, temporary);
    if (descriptor < 0)
        return false;

    bool copied = file_copy(draft, &(struct file){ .descriptor = descriptor }, progress);
    if (close(descriptor) == 0 && copied && move_original_aside(output, draft) &&
        (!output->next_name || reserve_name(output)) && rename(temporary, output->target) == 0)
        return true;

    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

bool system_publish(struct output *output, const struct file *draft,
                    const struct progress *progress)
{
    /* The draft's inode number is unique in its folder for as long as the draft is open. */
    struct stat status = { 0 };
    fstat(draft->descriptor, &status);
    const char *temporary =
        arena_format(&output->arena, "%s/.stackdive-%ld-%ju", target_folder(output), (long)getpid(),
                     (uintmax_t)status.st_ino);

    sigset_t before = signals_hold();
    bool published = publish_as(output, temporary, draft, progress);
    signals_resume(&before);
    return published;
}

/* SIGPIPE has done that. */
void end_if_reader_is_gone(void)
{
}
