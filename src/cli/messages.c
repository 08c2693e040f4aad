#include "cli/messages.h"

#include "base/text.h"
#include "cli/cli.h"
#include "os/thread.h"

#include <signal.h>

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

enum { FIRST_DRAW_MS = 300, REDRAW_MS = 100, LINE_WIDTH = 48 };

struct meter {
    const struct progress *progress;
    struct thread *thread;
    struct wakeup *stop;
};

static void draw(const struct progress *progress)
{
    const char *stage = progress->stage;
    uint64_t done = progress->done, total = progress->total;
    char line[LINE_WIDTH + 1];
    if (total)
        snprintf(line, sizeof line, "stackdive: %s %.0f%%", stage ? stage : "working",
                 100 * (double)MIN(done, total) / (double)total);
    else
        snprintf(line, sizeof line, "stackdive: %s...", stage ? stage : "working");
    fprintf(stderr, "\r%-*s", LINE_WIDTH, line);
}

static void keep_drawing(void *state)
{
    const struct meter *meter = state;
    bool drawn = false;
    for (; !wakeup_wait(meter->stop, drawn ? REDRAW_MS : FIRST_DRAW_MS); drawn = true)
        draw(meter->progress);
    if (drawn)
        fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
}

struct meter *meter_start(const struct progress *progress)
{
    struct wakeup *stop = wakeup_new();
    if (!stop)
        return NULL;
    struct meter *meter = allocate(1, sizeof *meter);
    *meter = (struct meter){ .progress = progress, .stop = stop };
    meter->thread = thread_start(keep_drawing, meter);
    return meter;
}

void meter_stop(struct meter *meter)
{
    if (!meter)
        return;
    wakeup_set(meter->stop);
    thread_join(meter->thread);
    wakeup_free(meter->stop);
    free(meter);
}
