/* The only file that sees both the commands and the viewer. */
#include "cli/cli.h"
#include "cli/messages.h"
#include "os/pages.h"
#include "os/process.h"
#include "tui/tui.h"

static void end_for_lack_of_memory(void)
{
    tui_abandon();
    fputs("stackdive: out of memory\n", stderr);
    _Exit(STATUS_UNREADABLE);
}

static int view(struct invocation *invocation)
{
    struct error error = { 0 };
    struct viewing viewing = { invocation->path, invocation->listed, &invocation->options,
                               &invocation->config, .notes = &invocation->warnings };
    int ending_signal = 0;
    pages_keep_freed();
    if (tui_run(&invocation->arena, &viewing, &ending_signal, &error))
        return STATUS_DONE;
    int status = say_error(&error);
    return ending_signal ? STATUS_SIGNAL_BASE + ending_signal : status;
}

int main(int argc, char **argv)
{
    process_prepare();
    memory_on_exhaustion(end_for_lack_of_memory);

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
