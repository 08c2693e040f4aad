/* The only file that sees both the commands and the viewer. */
#include "cli/cli.h"
#include "cli/messages.h"
#include "tui/tui.h"

#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <unistd.h>

_Noreturn void out_of_memory(void)
{
    tui_abandon();
    fputs("stackdive: out of memory\n", stderr);
    _exit(STATUS_UNREADABLE);
}

static int view(const struct invocation *invocation)
{
    struct error error = { 0 };
    int ending_signal = 0;
    memory_keep_freed();
    if (tui_run(invocation->path, &invocation->options, &invocation->config, &invocation->warnings,
                &ending_signal, &error))
        return STATUS_DONE;
    int status = say_error(&error);
    return ending_signal ? STATUS_SIGNAL_BASE + ending_signal : status;
}

/* Or a file of ours would take the number of a closed stream, and get what was meant for that. */
static void occupy_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDONLY | O_CLOEXEC);
}

int main(int argc, char **argv)
{
    occupy_closed_streams();
    /* Only the character set: numbers read and print alike in every locale. */
    setlocale(LC_CTYPE, "");
    /* A file size limit should fail the write, which is reported, instead of killing us. */
    signal(SIGXFSZ, SIG_IGN);

    struct invocation invocation = { 0 };
    struct error error = { 0 };
    struct texts arguments = { (const char *const *)argv + 1, argc > 0 ? (size_t)argc - 1 : 0 };
    int status;
    if (!invocation_parse(&invocation, arguments, &error))
        status = say_error(&error);
    else if (invocation.task == TASK_VIEW)
        status = view(&invocation);
    else
        status = invocation_run(&invocation);
    invocation_free(&invocation);
    return status;
}
