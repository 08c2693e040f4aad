#include "os/pager.h"

#include "os/process.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

bool pager_show(struct bytes text)
{
    enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127 };
    const char *pager = getenv("PAGER") ? getenv("PAGER") : "exec less 2>/dev/null";
    if (!goes_to_terminal(stdout) || !*pager)
        return false;
    FILE *input = popen(pager, "w"); // NOLINT(cert-env33-c): $PAGER is a line for the shell
    if (!input)
        return false;
    /* The pager may be left early, and Ctrl-C is a key of its own. */
    void (*on_pipe)(int) = signal(SIGPIPE, SIG_IGN);
    void (*on_interrupt)(int) = signal(SIGINT, SIG_IGN);
    fwrite(text.data, 1, text.size, input);
    int status = pclose(input);
    signal(SIGPIPE, on_pipe);
    signal(SIGINT, on_interrupt);
    return !WIFEXITED(status) ||
           (WEXITSTATUS(status) != CANNOT_EXECUTE && WEXITSTATUS(status) != NOT_FOUND);
}
