#include "cli/messages.h"

#include "base/text.h"
#include "cli/cli.h"

#include <signal.h>
#include <unistd.h>

void say(const char *format, ...)
{
    struct buffer text = { 0 }, line = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);

    text_add_printable(&line, buffer_text(&text), false);
    fprintf(stderr, "stackdive: %s\n", buffer_text(&line));
    buffer_free(&text);
    buffer_free(&line);
}

static void say_warning(const struct warning *warning)
{
    say("%s: %s", warning->kind == WARNING_NOTE ? "note" : "warning", warning->message);
}

void say_warnings(const struct warnings *warnings)
{
    for (size_t i = 0; i < warnings->list.count; i++)
        say_warning(&warnings->list.items[i]);
}

void say_why_blind(const struct warnings *warnings)
{
    for (size_t i = 0; i < warnings->list.count; i++)
        if (warnings->list.items[i].kind < WARNING_INCOMPLETE)
            say_warning(&warnings->list.items[i]);
    say("the gate cannot pass, because the trace is %s:",
        warnings_count(warnings, WARNING_DAMAGE) ? "damaged" : "missing what could have failed it");
    for (size_t i = 0; i < warnings->list.count; i++)
        if (warnings->list.items[i].kind >= WARNING_INCOMPLETE)
            say("- %s", warnings->list.items[i].message);
    say("--allow-incomplete judges what is there");
}

int say_error(const struct error *error)
{
    say("%s", error->message);
    return error->kind == ERROR_USAGE       ? STATUS_USAGE
           : error->kind == ERROR_CANCELLED ? STATUS_SIGNAL_BASE + SIGINT
                                            : STATUS_UNREADABLE;
}

/* Temporary and half-written files have no names, so there is nothing to clean up. */
static void on_interruption(int number)
{
    static const char message[] = "\nstackdive: interrupted\n";
    ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
    raise(number);
}

void announce_interruptions(void)
{
    static const int signals[] = { SIGINT, SIGTERM, SIGHUP };
    struct sigaction action = { .sa_handler = on_interruption, .sa_flags = (int)SA_RESETHAND },
                     before;
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        /* Under nohup, what is ignored stays ignored. */
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
}
