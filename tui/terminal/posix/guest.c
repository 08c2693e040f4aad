#include "tui/terminal/posix/guest.h"

#include "os/posix.h"

#include <errno.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(cppcoreguidelines-avoid-non-const-global-variables): POSIX's */

/* SIGCHLD is not among the watched signals, so the guest is looked at this often. */
enum { TICK_MS = 20 };

/* Returns an errno value, or 0. Unlike execvp, posix_spawnp never hands a file to a shell. */
static int start(struct texts command, int keyboard, pid_t *pid)
{
    struct arena arena = { 0 };
    char **arguments = arena_allocate(&arena, command.count + 1, sizeof *arguments);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, all;

    for (size_t i = 0; i < command.count; i++)
        arguments[i] = arena_text(&arena, command.items[i]);
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_init(&actions);
    if (keyboard != STDIN_FILENO)
        posix_spawn_file_actions_adddup2(&actions, keyboard, STDIN_FILENO);

    int failure = posix_spawnp(pid, arguments[0], &actions, &attributes, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    arena_free(&arena);
    return failure;
}

/* The terminal sends these to the whole process group, so the guest has had them too. */
static bool is_for_guest(int number)
{
    return number == 0 || number == SIGINT || number == SIGQUIT || number == SIGTSTP ||
           number == SIGWINCH || number == SIGPIPE;
}

/* Returns the guest's status. One more tick after its end drains the Ctrl-C that ended it. */
static int await_guest(pid_t pid, struct signals *signals, int *ending_signal)
{
    struct pollfd source = { .fd = signals_descriptor(signals), .events = POLLIN };
    bool has_ended = false;
    int status = 0;

    for (;;) {
        while (poll(&source, 1, TICK_MS) > 0) {
            int number = signals_take(signals);
            if (!is_for_guest(number))
                *ending_signal = number;
            if (!is_for_guest(number) && !has_ended)
                kill(pid, number);
        }
        if (has_ended)
            return status;
        pid_t changed = waitpid(pid, &status, WNOHANG | WUNTRACED);
        has_ended = changed < 0 || (changed > 0 && !WIFSTOPPED(status));
        if (changed > 0 && !has_ended) {
            signals_suspend();
            /* A shell continues the whole group, but without one we were never stopped. */
            changed = waitpid(pid, &status, WNOHANG | WCONTINUED);
            has_ended = changed > 0 && !WIFCONTINUED(status);
            if (changed == 0)
                kill(pid, SIGCONT);
        }
    }
}

bool guest_run(struct texts command, int keyboard, struct signals *signals, struct error *error)
{
    pid_t pid = 0;
    int failure = start(command, keyboard, &pid), ending_signal = 0;

    if (failure)
        return FAIL(error, ERROR_USAGE, "%s cannot be started: %s", command.items[0],
                    strerror(failure));
    int status = await_guest(pid, signals, &ending_signal);
    if (ending_signal)
        kill(getpid(), ending_signal);
    if (WIFSIGNALED(status))
        return FAIL(error, ERROR_INPUT, "%s was ended: %s", command.items[0],
                    strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) == 0 || FAIL(error, ERROR_INPUT, "%s ended with status %d",
                                            command.items[0], WEXITSTATUS(status));
}
