#include "os/child.h"

#include "os/path.h"
#include "os/posix.h"
#include "os/process.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(cppcoreguidelines-avoid-non-const-global-variables): POSIX's */

/* A shell gives these statuses. */
enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, STATUS_OF_SIGNAL_0 = 128 };

static sigset_t watched_signals(void)
{
    static const int numbers[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGCHLD };
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&set, numbers[i]);
    return set;
}

struct signal_mask {
    sigset_t set;
};

const struct signal_mask *child_hold_signals(struct arena *arena)
{
    struct signal_mask *before = arena_allocate(arena, 1, sizeof *before);
    sigset_t watched = watched_signals();
    /* An inherited SIG_IGN would discard the child's exit status. */
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &watched, &before->set);
    return before;
}

const char *child_find_program(struct arena *arena, const char *name)
{
    const char *folders = getenv("PATH");
    if (strchr(name, '/'))
        return name;
    for (const char *at = folders ? folders : "/bin:/usr/bin";; at++) {
        int size = (int)strcspn(at, ":");
        const char *path = arena_format(arena, "%.*s%s%s", size, at, size ? "/" : "", name);
        if (path_is_file(path) && access(path, X_OK) == 0)
            return path;
        at += size;
        if (!*at)
            return name;
    }
}

static bool is_replaced(const char *variable, struct texts settings)
{
    for (size_t i = 0; i < settings.count; i++)
        if (strncmp(variable, settings.items[i], strcspn(settings.items[i], "=") + 1) == 0)
            return true;
    return false;
}

/* A NULL-terminated copy, with room for `spare` more. */
static char **vector_of(struct arena *arena, struct texts texts, size_t spare)
{
    char **vector = arena_allocate(arena, texts.count + spare + 1, sizeof *vector);
    for (size_t i = 0; i < texts.count; i++)
        vector[i] = arena_text(arena, texts.items[i]);
    return vector;
}

static char **environment_with(struct arena *arena, struct texts settings)
{
    size_t inherited = 0, count = settings.count;
    while (environ[inherited])
        inherited++;
    char **vector = vector_of(arena, settings, inherited);
    for (size_t i = 0; i < inherited; i++)
        if (!is_replaced(environ[i], settings))
            vector[count++] = environ[i];
    return vector;
}

/* Unlike execvp, posix_spawnp never hands a file that it cannot run to a shell. */
static int start(struct texts program, struct texts settings, const sigset_t *mask,
                 const struct tap *tap, pid_t *pid)
{
    struct arena arena = { 0 };
    posix_spawnattr_t attributes;
    sigset_t defaults;
    sigemptyset(&defaults);
    sigaddset(&defaults, SIGPIPE);
    sigaddset(&defaults, SIGXFSZ);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    /* Two streams that go to one place keep their order only if they go one way. */
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (tap && errors_go_with_output())
        posix_spawn_file_actions_adddup2(&actions, tap_descriptor(tap), STDOUT_FILENO);
    if (tap)
        posix_spawn_file_actions_adddup2(&actions, tap_descriptor(tap), STDERR_FILENO);

    int failure = posix_spawnp(pid, program.items[0], &actions, &attributes,
                               vector_of(&arena, program, 0), environment_with(&arena, settings));
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    arena_free(&arena);
    return failure;
}

/* Ctrl-C and Ctrl-\ go to the whole process group; a second copy could cut a clean exit short. */
static bool child_has_it_too(const siginfo_t *info, pid_t child)
{
    bool is_from_keys = info->si_signo == SIGINT || info->si_signo == SIGQUIT;
    return is_from_keys && info->si_code > 0 && getpgid(child) == getpgrp();
}

static int wait_for(pid_t child)
{
    sigset_t watched = watched_signals();
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        int number = sigwaitinfo(&watched, &info);
        if (number > 0 && number != SIGCHLD && !child_has_it_too(&info, child))
            kill(child, number);
    }
    return status;
}

struct child child_run(struct texts program, struct texts settings, const struct signal_mask *mask,
                       const struct tap *tap)
{
    struct child child = { 0 };
    pid_t pid = 0;
    child.start_error = start(program, settings, &mask->set, tap, &pid);
    if (child.start_error) {
        child.status = child.start_error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
        return child;
    }
    int status = wait_for(pid);
    child.pid = pid;
    child.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    child.signal_name = child.signal ? strsignal(child.signal) : NULL;
    child.status = child.signal ? STATUS_OF_SIGNAL_0 + child.signal : WEXITSTATUS(status);
    return child;
}

bool process_is_running(int64_t pid)
{
    return pid > 0 && kill((pid_t)pid, 0) == 0;
}
