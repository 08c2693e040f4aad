/* The part of os/file.h that is alike on every system. */
#include "os/file.h"

#include "os/system.h"

#include <errno.h>

enum { CHUNK_SIZE = 64 * 1024 };

struct file *file_adopt(struct file opened)
{
    struct file *file = memcpy(allocate(1, sizeof *file), &opened, sizeof opened);
    file->users = 1;
    file_refresh(file);
    return file;
}

static const char *temporary_folder(struct arena *arena)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : system_temporary_folder(arena);
}

static bool fail_temporary(struct error *error)
{
    struct arena arena = { 0 };
    const char *cause = cause_text(errno);
    error_set(error, ERROR_INPUT,
              "cannot write a temporary file in %s: %s; set TMPDIR to a folder with room",
              temporary_folder(&arena), cause);
    arena_free(&arena);
    return false;
}

struct file *file_temporary(struct error *error)
{
    struct arena arena = { 0 };
    struct file *file = system_open_temporary(temporary_folder(&arena));
    if (!file)
        fail_temporary(error);
    arena_free(&arena);
    return file;
}

bool file_append(struct file *file, struct bytes bytes, struct error *error)
{
    if (!system_write(file, bytes))
        return fail_temporary(error);
    file->size += bytes.size;
    return true;
}

bool file_copy(const struct file *from, const struct file *to, const struct progress *progress)
{
    uint8_t chunk[CHUNK_SIZE];
    uint64_t least = file_size(from), done = 0;
    for (size_t got; (got = file_read_at(from, done, chunk, sizeof chunk)) > 0; done += got)
        if (progress_cancelled(progress) || !system_write(to, bytes_of(chunk, got)))
            return false;
    return done >= least;
}

struct file *file_share(struct file *file)
{
    file->users++;
    return file;
}

uint64_t file_size(const struct file *file)
{
    return file->size;
}

void file_close(struct file *file)
{
    if (file && --file->users == 0) {
        system_close(file);
        free(file);
    }
}
