#include "os/intake.h"

#include "os/posix.h"
#include "os/tail.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

struct intake {
    int descriptor;
};

bool intake_open(const char *path, struct file **file, struct intake **pipe, struct error *error)
{
    bool is_standard = strcmp(path, "-") == 0;
    struct stat status;
    if (!is_standard &&
        (stat(path, &status) != 0 || !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))) {
        *file = file_open(path, error);
        return *file != NULL;
    }

    int descriptor = is_standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
                                 : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return FAIL(error, ERROR_INPUT, "%s: %s", path_label(path), strerror(errno));
    if (regular_file_status(path, &status) && lseek(descriptor, 0, SEEK_CUR) == 0) {
        *file = file_of_descriptor(descriptor);
    } else {
        *pipe = allocate(1, sizeof **pipe);
        (*pipe)->descriptor = descriptor;
    }
    return true;
}

bool intake_read(struct intake *pipe, void *into, size_t *size, int milliseconds)
{
    size_t room = *size;
    *size = 0;
    if (poll(&(struct pollfd){ .fd = pipe->descriptor, .events = POLLIN }, 1, milliseconds) <= 0)
        return true;
    errno = 0;
    ssize_t got = read(pipe->descriptor, into, room);
    *size = (size_t)MAX(got, 0);
    return got > 0 || errno == EINTR || errno == EAGAIN;
}

void intake_close(struct intake *pipe)
{
    if (pipe)
        close(pipe->descriptor);
    free(pipe);
}
