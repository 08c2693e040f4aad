#include "os/file.h"

#include "base/buffer.h"
#include "os/posix.h"
#include "os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

const char *cause_text(int cause)
{
    return strerror(cause);
}

struct file *file_of_descriptor(int descriptor)
{
    return file_adopt((struct file){ .descriptor = descriptor });
}

struct file file_behind(FILE *stream)
{
    return (struct file){ .descriptor = fileno(stream) };
}

struct file *file_open(const char *path, struct error *error)
{
    /* Without O_NONBLOCK, opening a named pipe would wait for its writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        error_set(error, ERROR_INPUT, "%s: %s", path, strerror(errno));
    else if (S_ISDIR(status.st_mode))
        error_set(error, ERROR_INPUT, "%s: is a folder (a directory), not a file", path);
    else if (!S_ISREG(status.st_mode))
        error_set(error, ERROR_INPUT, "%s: is not a regular file", path);
    else
        return file_of_descriptor(descriptor);

    if (descriptor >= 0)
        close(descriptor);
    return NULL;
}

struct file *file_create(const char *path, struct error *error)
{
    int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor >= 0)
        return file_of_descriptor(descriptor);
    error_set(error, ERROR_INPUT, "%s: cannot write: %s", path, strerror(errno));
    return NULL;
}

int open_unlinked(const char *folder)
{
    struct buffer path = { 0 };
    buffer_format(&path, "%s/.stackdive-XXXXXX", folder);

    /* No signal may come while the file has a name. */
    sigset_t before = signals_hold();
    int descriptor = mkstemp(path.data);
    int cause = errno;
    if (descriptor >= 0) {
        unlink(path.data);
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    }
    signals_resume(&before);

    buffer_free(&path);
    errno = cause;
    return descriptor;
}

/* /tmp is often in memory, but a small container may have no other. */
const char *system_temporary_folder(struct arena *arena)
{
    (void)arena;
    return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

/* A read-only container has no folder to write in. On failure, errno stays as it was. */
static int open_in_memory(void)
{
#ifdef SYS_memfd_create
    enum { CLOSE_ON_EXEC = 1 };
    int cause = errno, descriptor = (int)syscall(SYS_memfd_create, "stackdive", CLOSE_ON_EXEC);
    errno = cause;
    return descriptor;
#else
    return -1;
#endif
}

struct file *system_open_temporary(const char *folder)
{
    int descriptor = open_unlinked(folder);
    if (descriptor < 0 && !getenv("TMPDIR"))
        descriptor = open_in_memory();
    return descriptor < 0 ? NULL : file_of_descriptor(descriptor);
}

bool write_all(int descriptor, struct bytes bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written = write(descriptor, bytes.data + done, bytes.size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(written, 0);
    }
    return true;
}

bool system_write(const struct file *file, struct bytes bytes)
{
    return write_all(file->descriptor, bytes);
}

void file_clear(struct file *file)
{
    if (ftruncate(file->descriptor, 0) == 0 && lseek(file->descriptor, 0, SEEK_SET) == 0)
        file->size = 0;
}

struct file *file_duplicate(const struct file *file)
{
    return file_of_descriptor(fcntl(file->descriptor, F_DUPFD_CLOEXEC, 3));
}

int file_descriptor(const struct file *file)
{
    return file->descriptor;
}

bool file_is_at(const struct file *file, const char *path)
{
    struct stat own, named;
    return fstat(file->descriptor, &own) == 0 && stat(path, &named) == 0 &&
           own.st_dev == named.st_dev && own.st_ino == named.st_ino;
}

uint64_t file_refresh(struct file *file)
{
    struct stat status;
    if (fstat(file->descriptor, &status) == 0)
        file->size = (uint64_t)status.st_size;
    return file->size;
}

size_t file_read_at(const struct file *file, uint64_t offset, void *into, size_t size)
{
    size_t done = 0;
    while (done < size && offset <= INT64_MAX - size) {
        ssize_t got =
            pread(file->descriptor, (char *)into + done, size - done, (off_t)(offset + done));
        if (got == 0 || (got < 0 && errno != EINTR))
            break;
        done += (size_t)MAX(got, 0);
    }
    return done;
}

void system_close(const struct file *file)
{
    close(file->descriptor);
}
