#include "os/command.h"

#include "base/text.h"
#include "os/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(cppcoreguidelines-avoid-non-const-global-variables): POSIX's */

enum { CANCEL_CHECK_MS = 30, EXIT_CHECK_MS = 2, MOST_COMPLAINT = 400 };
enum { READ_END, WRITE_END };

struct running_command {
    struct command command;
    pid_t group, pid; /* each is 0 until it is started */
    int output[2], errors[2], lifeline[2]; /* pipes; a closed end is -1 */
    struct buffer complaint; /* the end of its standard error */
    uint64_t bytes_read;
};

static void close_end(int *end)
{
    if (*end >= 0)
        close(*end);
    *end = -1;
}

static bool open_pipe(int ends[2])
{
    return pipe(ends) == 0 && fcntl(ends[READ_END], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[WRITE_END], F_SETFD, FD_CLOEXEC) == 0;
}

static void reap(pid_t pid)
{
    while (pid > 0 && waitpid(pid, NULL, 0) < 0 && errno == EINTR)
        continue;
}

void command_close(void *state)
{
    struct running_command *child = state;
    if (child->group > 0)
        kill(-child->group, SIGKILL);
    if (child->pid > 0)
        kill(child->pid, SIGKILL);
    reap(child->pid);
    reap(child->group);
    for (int end = READ_END; end <= WRITE_END; end++) {
        close_end(&child->output[end]);
        close_end(&child->errors[end]);
        close_end(&child->lifeline[end]);
    }
    buffer_free(&child->complaint);
    free(child);
}

/* Returns an errno. Unlike execvp, posix_spawnp never hands a file that it cannot run to a shell.
 */
static int spawn(struct running_command *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, file_descriptor(child->command.input), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, child->output[WRITE_END], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, child->errors[WRITE_END], STDERR_FILENO);

    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setpgroup(&attributes, child->group);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);
    pid_t pid;
    int failure = posix_spawnp(&pid, child->command.arguments[0], &actions, &attributes,
                               (char *const *)child->command.arguments, environ);
    child->pid = failure ? 0 : pid;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* The founder exits at once. As a zombie it keeps the group, and its number, until it is reaped. */
static bool found_group(struct running_command *child)
{
    /* An inherited SIG_IGN would leave no zombie, and no exit status of the child either. */
    signal(SIGCHLD, SIG_DFL);
    child->group = fork();
    if (child->group == 0)
        _exit(0);
    return child->group > 0 && setpgid(child->group, child->group) == 0;
}

/*
 * The child inherits the reading end of the lifeline, on which nothing is ever written. However
 * this process ends, the writing end closes, and the kernel sends the child's group a fatal SIGIO.
 * That is arranged before the child starts, so that there is no moment in which it would survive.
 */
static int start(struct running_command *child)
{
    if (!found_group(child) || !open_pipe(child->output) || !open_pipe(child->errors) ||
        !open_pipe(child->lifeline))
        return errno;
    fcntl(child->lifeline[READ_END], F_SETFD, 0);
    fcntl(child->lifeline[READ_END], F_SETOWN, -child->group);
    fcntl(child->lifeline[READ_END], F_SETFL, O_ASYNC);
    lseek(file_descriptor(child->command.input), 0, SEEK_SET);
    int failure = spawn(child);
    close_end(&child->lifeline[READ_END]);
    close_end(&child->output[WRITE_END]);
    close_end(&child->errors[WRITE_END]);
    return failure;
}

/* Closes the pipe when it has ended. */
static size_t read_pipe(int *end, void *into, size_t size)
{
    ssize_t got = read(*end, into, size);
    if (got == 0 || (got < 0 && errno != EINTR))
        close_end(end);
    return (size_t)MAX(got, 0);
}

/* Keeps the last words, which say why it stopped, as one line. */
static void read_complaint(struct running_command *child)
{
    struct buffer *kept = &child->complaint;
    char text[4096];
    size_t size = read_pipe(&child->errors[READ_END], text, sizeof text);
    for (size_t i = 0; i < size; i++) {
        if ((unsigned char)text[i] > ' ')
            buffer_add_char(kept, text[i]);
        else if (kept->size > 0 && kept->data[kept->size - 1] != ' ')
            buffer_add_char(kept, ' ');
    }
    if (kept->size > MOST_COMPLAINT) {
        memmove(kept->data, kept->data + kept->size - MOST_COMPLAINT, MOST_COMPLAINT);
        memset(kept->data, '.', strlen("..."));
        buffer_truncate(kept, MOST_COMPLAINT);
    }
}

/* It is left a zombie, so that no other process can get its number. */
static bool has_exited(const struct running_command *child, siginfo_t *status)
{
    *status = (siginfo_t){ 0 };
    return waitid(P_PID, (id_t)child->pid, status, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           status->si_pid != 0;
}

static void report_exit(const struct running_command *child, const siginfo_t *status,
                        struct error *damage)
{
    struct bytes words = buffer_bytes(&child->complaint);
    struct buffer said = { 0 };
    words.size -= text_ends_with(buffer_text(&child->complaint), " ");
    if (words.size > 0)
        buffer_add_text(&said, ": ");
    utf8_add_repaired(&said, words);

    if (status->si_status != 0)
        error_set(damage, ERROR_INPUT, "%s %s %d%s", child->command.title,
                  status->si_code == CLD_EXITED ? "failed with status" : "was killed by signal",
                  status->si_status, buffer_text(&said));
    else if (said.size > 0)
        warn(child->command.warnings, WARNING_PLAIN, "%s says%s", child->command.title, said.data);
    buffer_free(&said);
}

/* A process that the child started may keep the pipes open, so their end is not waited for. */
size_t command_read(void *state, uint8_t *into, size_t size, struct error *damage)
{
    struct running_command *child = state;
    while (!progress_cancelled(child->command.progress)) {
        siginfo_t status;
        bool is_over = has_exited(child, &status);
        struct pollfd pipes[] = { { .fd = child->output[READ_END], .events = POLLIN },
                                  { .fd = child->errors[READ_END], .events = POLLIN } };
        int patience = pipes[0].fd < 0 ? EXIT_CHECK_MS : CANCEL_CHECK_MS;
        if (poll(pipes, COUNT_OF(pipes), is_over ? 0 : patience) == 0 && is_over) {
            report_exit(child, &status, damage);
            return 0;
        }
        if (pipes[1].revents)
            read_complaint(child);
        size_t got = pipes[0].revents ? read_pipe(&child->output[READ_END], into, size) : 0;
        child->bytes_read += got;
        if (got > 0)
            return got;
    }
    error_set(damage, ERROR_CANCELLED, "cancelled");
    return 0;
}

uint64_t command_bytes_read(const void *state)
{
    return ((const struct running_command *)state)->bytes_read;
}

struct running_command *command_start(const struct command *command, struct error *error)
{
    struct running_command *child = allocate(1, sizeof *child);
    *child = (struct running_command){
        .command = *command, .output = { -1, -1 }, .errors = { -1, -1 }, .lifeline = { -1, -1 }
    };
    int failure = start(child);
    if (!failure)
        return child;
    error_set(error, ERROR_INPUT, "cannot run %s: %s", command->title, strerror(failure));
    command_close(child);
    errno = failure;
    return NULL;
}
