#include "os/process.h"

#include "base/memory.h"
#include "os/posix.h"

#include <fcntl.h>
#include <langinfo.h>
#include <locale.h>
#include <sys/ioctl.h>
#include <unistd.h>

void process_prepare(void)
{
    /* A file of ours would take the number of a closed stream, and get what was meant for that. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDONLY | O_CLOEXEC);
    /* With musl's own buffer, a long report would cost a call of the system for each KiB. */
    enum { ROOM = 16 * 1024 };
    if (!goes_to_terminal(stdout))
        setvbuf(stdout, reallocate(NULL, ROOM, 1), _IOFBF, ROOM);
    signal(SIGXFSZ, SIG_IGN);
    /* Only the character set: numbers read and print alike in every locale. */
    setlocale(LC_CTYPE, "");
}

void process_survive_broken_pipes(void)
{
    signal(SIGPIPE, SIG_IGN);
}

/* Temporary and half-written files have no names, so there is nothing to clean up. */
static void on_interruption(int number)
{
    static const char message[] = "\nstackdive: interrupted\n";
    ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
    raise(number);
}

void process_announce_interruptions(void)
{
    static const int signals[] = { SIGINT, SIGTERM, SIGHUP };
    struct sigaction action = { .sa_handler = on_interruption, .sa_flags = (int)SA_RESETHAND },
                     before;
    sigset_t all;
    sigemptyset(&all);
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        /* Under nohup, what is ignored stays ignored. */
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
        sigaddset(&all, signals[i]);
    }
    pthread_sigmask(SIG_UNBLOCK, &all, NULL);
}

struct interruption {
    struct progress *progress;
    struct thread *waiter;
    sigset_t signals;
};

static void wait_for_signal(void *state)
{
    struct interruption *interruption = state;
    int number;
    sigwait(&interruption->signals, &number);
    interruption->progress->cancelled = true;
}

struct interruption *interruption_watch(struct progress *progress)
{
    struct interruption *interruption = allocate(1, sizeof *interruption);
    interruption->progress = progress;
    sigemptyset(&interruption->signals);
    sigaddset(&interruption->signals, SIGINT);
    sigaddset(&interruption->signals, SIGTERM);
    /* A signal that is waited for arrives even if it is ignored, as under nohup. */
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&interruption->signals, SIGHUP);
    interruption->waiter = thread_start(wait_for_signal, interruption);
    if (!interruption->waiter) {
        free(interruption);
        return NULL;
    }
    pthread_sigmask(SIG_BLOCK, &interruption->signals, NULL);
    return interruption;
}

void interruption_unwatch(struct interruption *interruption)
{
    if (!interruption)
        return;
    thread_signal(interruption->waiter, SIGINT);
    thread_join(interruption->waiter);
    free(interruption);
}

bool goes_to_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

size_t terminal_columns(FILE *stream)
{
    struct winsize size;
    return goes_to_terminal(stream) && ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col
                                                                                     : 0;
}

bool locale_is_utf8(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

bool errors_go_with_output(void)
{
    struct stat out, err;
    return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 &&
           out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

const char *standard_editor(void)
{
    return "vi";
}
