#include "os/helper.h"

#include "base/number.h"
#include "os/path.h"
#include "os/posix.h"
#include "os/processes.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A pipe or another helper's channel would not close while the helper held a copy of it. */
static void close_all_but(int channel, const int kept[2])
{
    struct arena arena = { 0 };
    struct texts names = folder_list(&arena, "/proc/self/fd", bytes_of_text(""));
    int64_t number;
    for (size_t i = 0; i < names.count; i++)
        if (parse_signed(names.items[i], &number) && number != channel && number != kept[0] &&
            number != kept[1])
            close((int)number);
    arena_free(&arena);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        open("/dev/null", O_RDWR | O_CLOEXEC);
}

bool helper_start_with(struct helper *helper, void (*run)(void *context, struct socket *channel),
                       void *context, const int kept[2])
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) != 0)
        return false;
    sigset_t before = signals_hold();
    pid_t pid = fork();
    if (pid == 0) {
        setsid();
        /* Under another name, it is spared by a signal to every process that is called stackdive.
         */
        prctl(PR_SET_NAME, "trace-keeper");
        close_all_but(ends[1], kept);
        run(context, socket_of_descriptor(ends[1]));
        _exit(0);
    }
    int cause = errno;
    signals_resume(&before);
    close(ends[1]);
    if (pid < 0)
        close(ends[0]);
    else
        *helper = (struct helper){ pid, socket_of_descriptor(ends[0]) };
    errno = cause;
    return pid > 0;
}

bool helper_start(struct helper *helper, void (*run)(void *context, struct socket *channel),
                  void *context, const struct file *file)
{
    return helper_start_with(helper, run, context,
                             (int[]){ file ? file_descriptor(file) : -1, -1 });
}

void helper_join(struct helper *helper)
{
    socket_close(helper->channel);
    while (helper->pid && waitpid((pid_t)helper->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
}

void helper_leave(struct helper *helper, int milliseconds)
{
    enum { NAP_MS = 5 };
    socket_close(helper->channel);
    for (; milliseconds > 0 && waitpid((pid_t)helper->pid, NULL, WNOHANG) == 0;
         milliseconds -= NAP_MS)
        sockets_wait(NULL, 0, NAP_MS);
}

bool helper_parent_is_suspended(void)
{
    struct process_status status;
    return process_status_of(getppid(), &status) && status.is_suspended;
}
