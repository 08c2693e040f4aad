#include "tui/app/start.h"

#include "base/text.h"
#include "document/folder.h"
#include "io/targets.h"
#include "tui/app/layout.h"
#include "tui/terminal/terminal.h"
#include "tui/widgets/list.h"

#include <inttypes.h>

/* The processes are the first rows, and the traces follow. */
struct start {
    struct target_list targets;
    struct texts paths;
    struct list list;
    int name_width;
};

static const char *name_of_row(const struct start *start, uint64_t row)
{
    return row < start->targets.count
               ? start->targets.items[row].name
               : path_base_name(start->paths.items[row - start->targets.count]);
}

static void draw_row(void *context, struct line *line, uint64_t row)
{
    const struct start *start = context;
    bool is_process = row < start->targets.count;
    line_put(line, is_process ? STYLE_ACCENT : STYLE_FAINT,
             is_process ? " process  " : " trace    ");
    if (!is_process) {
        line_put(line, STYLE_PLAIN, name_of_row(start, row));
        return;
    }
    const struct target *target = &start->targets.items[row];
    struct line name = line_field(line, MIN(start->name_width, COLS / 2));
    line_put(&name, STYLE_PLAIN, target->name);
    line_format(line, STYLE_PLAIN, " %7" PRId64 "  ", target->pid);
    line_format(line, STYLE_FAINT, ".NET %-8s %s", target->runtime ? target->runtime : "",
                target->user);
}

static void draw(struct start *start, const struct look *look)
{
    size_t processes = start->targets.count, traces = start->paths.count;
    struct area area = { .height = LINES - 1 };
    erase();
    struct line line = line_from(look, &area);
    line_put(&line, STYLE_STRONG, " stackdive");
    line_format(&line, STYLE_PLAIN, "  %zu .NET process%s, %zu trace%s in this folder", processes,
                processes == 1 ? "" : "es", traces, plural((double)traces));
    line_from(look, &area);
    list_draw(&start->list, look, area, draw_row, start);
    line = line_at(look, LINES - 1);
    layout_draw_hints(&line,
                      start->list.cursor < processes ? "Enter watch it live  j/k move"
                                                     : "Enter open  j/k move",
                      "q quit");
    curs_set(0);
    refresh();
}

static enum action action_of_press(struct start *start, struct press press)
{
    if (press.key == KEY_CLICK)
        return list_click(&start->list, press.row) ? ACTION_ENTER : ACTION_NONE;
    return press.key == KEY_WHEEL_UP     ? ACTION_UP
           : press.key == KEY_WHEEL_DOWN ? ACTION_DOWN
                                         : action_of_key(KEYS_BROWSING, press.key);
}

/* Returns ACTION_ENTER or ACTION_QUIT, or else ACTION_NONE when no key is left. */
static enum action take_keys(struct start *start)
{
    struct press press;
    while (terminal_read(&press)) {
        enum action action = action_of_press(start, press);
        if (action == ACTION_ENTER)
            return action;
        if (action == ACTION_QUIT || action == ACTION_CANCEL)
            return ACTION_QUIT;
        if (action == ACTION_REDRAW)
            terminal_resize();
        list_act(&start->list, action);
    }
    return ACTION_NONE;
}

bool start_choose(struct arena *arena, const struct options *options, struct start_choice *choice,
                  int *ending_signal, struct error *error)
{
    struct start start = { targets_list(arena), .paths = folder_traces(arena, ".").paths };
    struct terminal terminal;
    list_set_count(&start.list, start.targets.count + start.paths.count);
    if (list_is_empty(&start.list))
        return FAIL(error, ERROR_USAGE,
                    "this folder has no trace, and no .NET process of yours is running; name a "
                    "trace to open, or see 'stackdive --help'");
    if (!terminal_open(&terminal, !options->settings.no_mouse, error))
        return false;

    struct look look = look_for(options);
    struct terminal_news news = { 0 };
    enum action action = ACTION_NONE;
    for (size_t row = 0; row < start.targets.count; row++)
        start.name_width = MAX(start.name_width, shown_width(&look, name_of_row(&start, row)));
    while (action == ACTION_NONE && !news.ending_signal) {
        draw(&start, &look);
        news = terminal_wait(&terminal, NULL, -1);
        action = news.has_keys ? take_keys(&start) : ACTION_NONE;
    }
    terminal_close(&terminal);

    uint64_t row = start.list.cursor;
    *choice = (struct start_choice){ 0 };
    if (action == ACTION_ENTER && row < start.targets.count)
        choice->pid = start.targets.items[row].pid;
    else if (action == ACTION_ENTER)
        choice->path = start.paths.items[row - start.targets.count];
    *ending_signal = news.ending_signal;
    return !news.ending_signal || FAIL(error, ERROR_CANCELLED, "%s", news.ending_cause);
}
