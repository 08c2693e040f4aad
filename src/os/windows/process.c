#include "os/process.h"

#include "os/win32.h"

#include <fcntl.h>
#include <io.h>
#include <signal.h>

struct interruption {
    struct progress *progress;
};

/* The handler of Ctrl-C runs on a thread of its own, and takes no argument. */
static struct {
    SRWLOCK lock; /* the handler takes it for itself alone */
    struct interruption watch;
    bool is_announced, survives_broken_pipes;
} interruptions; /* NOLINT(cppcoreguidelines-avoid-non-const-global-variables) */

static BOOL WINAPI on_interruption(DWORD event)
{
    enum { STATUS = 128 + SIGINT };
    (void)event;
    AcquireSRWLockExclusive(&interruptions.lock);
    if (!interruptions.watch.progress) {
        static const char message[] = "\nstackdive: interrupted\n";
        if (interruptions.is_announced)
            WriteFile(stream_handle(stderr), message, sizeof message - 1, &(DWORD){ 0 }, NULL);
        console_restore();
        TerminateProcess(GetCurrentProcess(), STATUS);
    } else {
        interruptions.watch.progress->cancelled = true;
    }
    ReleaseSRWLockExclusive(&interruptions.lock);
    return TRUE;
}

static void finish_console(void)
{
    fflush(stdout);
    console_restore();
}

/* The locale stays "C": in any other, the C library would take bytes of UTF-8 for letters. */
void process_prepare(void)
{
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    /* A path from a trace may name a drive that is empty here, which must not open a dialog. */
    SetErrorMode(SEM_FAILCRITICALERRORS);
    console_prepare();
    atexit(finish_console);
    SetConsoleCtrlHandler(on_interruption, TRUE);
    /* Windows sets no TERM, by which reports know that they may use colour. */
    if (console_takes_sequences() && !getenv("TERM"))
        _putenv("TERM=xterm-256color");
}

void process_survive_broken_pipes(void)
{
    interruptions.survives_broken_pipes = true;
}

void end_if_reader_is_gone(void)
{
    enum { STATUS = 128 + 13 }; /* as after SIGPIPE */
    if (!interruptions.survives_broken_pipes && ferror(stdout) &&
        GetFileType(stream_handle(stdout)) == FILE_TYPE_PIPE)
        exit(STATUS);
}

void process_announce_interruptions(void)
{
    interruptions_hold();
    interruptions.is_announced = true;
    interruptions_resume();
}

struct interruption *interruption_watch(struct progress *progress)
{
    interruptions_hold();
    interruptions.watch.progress = progress;
    interruptions_resume();
    return &interruptions.watch;
}

void interruption_unwatch(struct interruption *interruption)
{
    if (interruption)
        interruption_watch(NULL);
}

void interruptions_hold(void)
{
    AcquireSRWLockShared(&interruptions.lock);
}

void interruptions_resume(void)
{
    ReleaseSRWLockShared(&interruptions.lock);
}

const char *standard_editor(void)
{
    return "notepad";
}
