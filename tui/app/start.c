#include "tui/app/start.h"

#include "base/text.h"
#include "document/folder.h"
#include "findings/survey.h"
#include "io/targets.h"
#include "os/path.h"
#include "os/processes.h"
#include "tui/app/layout.h"
#include "tui/widgets/editor.h"
#include "tui/widgets/list.h"

#include <inttypes.h>

enum {
    LENGTH_WIDTH = 9,
    VERDICT_WIDTH = 12,
    DESCRIPTION_ROWS = 3,
    ROWS_FOR_DESCRIPTION = 12,
};

struct listed_trace {
    const char *path, *name;
    struct survey *survey; /* NULL until the file has been read */
};

/* The processes are the first rows, and the traces follow. */
struct start {
    struct arena *arena;
    const struct options *options;
    const char *folder; /* NULL unless it lists just one */
    bool lists_processes;
    struct target_list targets;
    ARRAY(struct listed_trace) traces;
    const char *baseline;

    struct worker *worker;
    struct listed_trace *reading; /* or NULL */
    size_t read_count;

    struct look look;
    struct list list;
    int name_width, process_width;
    struct buffer message;
    struct editor search;
    bool is_typing;
};

static struct listed_trace *trace_at(const struct start *start, uint64_t row)
{
    return row < start->targets.count || row >= start->list.count
               ? NULL
               : &start->traces.items[row - start->targets.count];
}

/* The rows are read in the background. */

struct reading {
    const char *path;
    struct survey *survey;
};

static bool read_trace(void *data, const struct work *work)
{
    struct reading *reading = data;
    struct survey *survey = reading->survey = allocate(1, sizeof *survey);
    if (!survey_trace(reading->path, &work->options->query, survey, work->progress, work->error))
        *survey = (struct survey){
            .failure = arena_text(&survey->findings.arena, work->error->message),
            .findings = survey->findings,
        };
    return true;
}

static void discard_survey(struct survey *survey)
{
    if (survey)
        survey_free(survey);
    free(survey);
}

static void release_reading(void *data)
{
    discard_survey(((struct reading *)data)->survey);
}

static const struct job_type reading_job = { "reading", read_trace, NULL, release_reading };

/* It takes the rows in sight first, from the cursor on. */
static void read_next(struct start *start)
{
    uint64_t count = start->list.count, height = (uint64_t)MAX(start->list.area.height, 0);
    uint64_t cursor = start->list.cursor, top = cursor - MIN(cursor, (uint64_t)start->list.offset);
    if (start->reading || start->read_count == start->traces.count)
        return;
    for (uint64_t i = 0; !start->reading; i++) {
        uint64_t row = i < height ? top + (cursor - top + i) % height : (top + i - height) % count;
        struct listed_trace *trace = trace_at(start, row);
        start->reading = trace && !trace->survey ? trace : NULL;
    }
    struct reading *reading = allocate(1, sizeof *reading);
    reading->path = start->reading->path;
    worker_start(start->worker, (struct worker_job){ &reading_job, reading }, start->options);
}

static void collect(struct start *start)
{
    struct error ignored; /* a failure is in the survey */
    struct worker_job job = worker_collect(start->worker, &ignored);
    struct reading *reading = job.data;
    const char *process = reading->survey->process;

    if (process)
        start->process_width = MAX(start->process_width, shown_width(&start->look, process));
    start->reading->survey = reading->survey;
    start->reading = NULL;
    start->read_count++;
    reading->survey = NULL;
    job_free(&job);
}

/* Drawing. */

/* On a narrow screen the name leaves room for the verdict. */
static struct line name_field(const struct start *start, struct line *line)
{
    int share = COLS < 80 ? COLS * 3 / 10 : COLS * 2 / 5;
    return line_field(line, MIN(start->name_width, share) + 1);
}

/* The process has what the verdict leaves, up to a quarter of the screen. */
static struct line process_field(const struct start *start, struct line *line)
{
    line_put(line, STYLE_PLAIN, " ");
    int room = MIN(line_room(line) - VERDICT_WIDTH - 3, COLS / 4);
    return line_field(line, MIN(start->process_width, MAX(room, COLS / 6)) + 1);
}

static void draw_process(const struct start *start, struct line *line, const struct target *target)
{
    struct line name = name_field(start, line);
    line_put(&name, STYLE_PLAIN, target->name);
    line_figure(line, STYLE_ACCENT, LENGTH_WIDTH, "running");
    line_format(line, STYLE_PLAIN, " pid %" PRId64 "  ", target->pid);
    line_format(line, STYLE_FAINT, ".NET %s  %s", target->runtime ? target->runtime : "",
                target->user);
}

static void draw_length(struct line *line, double ms)
{
    enum { SECOND = 1000, MINUTE = 60 * SECOND };
    double unit = ms < SECOND ? 1 : ms < 10 * MINUTE ? SECOND : MINUTE;
    struct buffer text = { 0 };
    if (ms > 0)
        buffer_format(&text, "%s %s", number_grouped(ms / unit, unit == SECOND || ms < 10).text,
                      unit == 1        ? "ms"
                      : unit == SECOND ? "s"
                                       : "min");
    line_figure(line, STYLE_PLAIN, LENGTH_WIDTH, buffer_text(&text));
    buffer_free(&text);
}

static enum style style_of_verdict(const struct survey *survey)
{
    const struct finding *finding = survey_finding(survey);
    if (finding && finding->kind->is_alarm)
        return STYLE_BAD;
    return survey->failure || survey->damage ? STYLE_HOT : STYLE_FAINT;
}

static void draw_survey(const struct start *start, struct line *line, const struct survey *survey)
{
    const char *verdict = survey_verdict(survey);
    struct buffer text = { 0 };

    draw_length(line, survey->duration_ms);
    struct line process = process_field(start, line);
    line_put(&process, STYLE_PLAIN, survey->process ? survey->process : "");
    struct line kind = line_field(line, VERDICT_WIDTH);
    if (verdict)
        line_put(&kind, style_of_verdict(survey), verdict);
    else if (findings_are_calm(&survey->findings))
        line_put(&kind, STYLE_GOOD, "no alarm");
    else
        line_put(&kind, STYLE_FAINT, "none");
    survey_describe(survey, &text);
    if (verdict && line_room(line) > VERDICT_WIDTH)
        line_put(line, STYLE_PLAIN, buffer_text(&text));
    buffer_free(&text);
}

static void draw_row(void *context, struct line *line, uint64_t row)
{
    const struct start *start = context;
    const struct listed_trace *trace = trace_at(start, row);

    line_put(line, STYLE_ACCENT, trace && trace->path == start->baseline ? "b " : "  ");
    if (!trace) {
        draw_process(start, line, &start->targets.items[row]);
        return;
    }
    struct line name = name_field(start, line);
    name.end--;
    line_put_tail(&name, STYLE_PLAIN, trace->name);
    if (trace->survey)
        draw_survey(start, line, trace->survey);
    else if (trace == start->reading)
        line_figure(line, STYLE_FAINT, LENGTH_WIDTH, "reading");
}

static void draw_header(const struct start *start, struct area *area)
{
    size_t processes = start->targets.count, traces = start->traces.count;
    struct line line = line_from(&start->look, area);
    struct buffer state = { 0 };

    if (start->read_count < traces)
        buffer_format(&state, "  read %zu of %zu ", start->read_count, traces);
    line_put_last(&line, STYLE_HOT, buffer_text(&state));
    buffer_free(&state);
    line_put(&line, STYLE_STRONG, " stackdive  ");
    if (start->lists_processes)
        line_format(&line, STYLE_PLAIN, "%zu .NET process%s, ", processes,
                    processes == 1 ? "" : "es");
    line_format(&line, STYLE_PLAIN, "%zu trace%s", traces, plural((double)traces));
    if (start->folder) {
        line_put(&line, STYLE_PLAIN, " in ");
        line_put_tail(&line, STYLE_PLAIN,
                      strcmp(start->folder, ".") == 0 ? "this folder" : start->folder);
    }

    line = line_from(&start->look, area);
    line_put(&line, STYLE_PLAIN, "   ");
    struct line name = name_field(start, &line);
    line_put(&name, STYLE_FAINT, "Name");
    line_figure(&line, STYLE_FAINT, LENGTH_WIDTH, "Length");
    struct line process = process_field(start, &line);
    line_put(&process, STYLE_FAINT, "Process");
    line_put(&line, STYLE_FAINT, "First finding");
}

/* The rows have little room for a sentence, so the cursor's is told whole below them. */
static void draw_description(const struct start *start, struct area area)
{
    const struct listed_trace *trace = trace_at(start, start->list.cursor);
    const char *rule = start->look.glyphs->level;
    struct buffer text = { 0 }, printable = { 0 };
    struct line line = line_from(&start->look, &area);

    line_fill(&line, STYLE_FAINT, rule, 2);
    if (trace)
        line_format(&line, STYLE_STRONG, " %s ", trace->name);
    if (start->baseline && trace && trace->path != start->baseline)
        line_format(&line, STYLE_ACCENT, "against %s ", path_base_name(start->baseline));
    line_fill(&line, STYLE_FAINT, rule, line.end);

    if (start->message.size > 0)
        buffer_add_text(&text, start->message.data);
    else if (trace && trace->survey)
        survey_describe(trace->survey, &text);
    text_add_printable(&printable, buffer_text(&text), start->look.ascii);
    for (const char *rest = buffer_text(&printable); *rest && area.height > 0;) {
        size_t size = area.height > 1 ? wrap_length(rest, COLS - 2) : strlen(rest);
        line = line_from(&start->look, &area);
        line_put(&line, STYLE_PLAIN, " ");
        line_put_part(&line, start->message.size ? STYLE_BAD : STYLE_PLAIN, bytes_of(rest, size));
        rest += size;
    }
    buffer_free(&text);
    buffer_free(&printable);
}

static const char *hints_of(const struct start *start)
{
    const struct listed_trace *trace = trace_at(start, start->list.cursor);
    if (!trace)
        return "Enter watch it live  j/k move";
    if (trace->path == start->baseline)
        return "Enter open  b no baseline  j/k move";
    return start->baseline ? "Enter compare  b make it the baseline  j/k move"
                           : "Enter open  b make it the baseline  j/k move";
}

static void draw(struct start *start)
{
    struct area area = { .height = LINES - 1 };
    erase();
    draw_header(start, &area);
    struct area below = { .height = 1 + (LINES >= ROWS_FOR_DESCRIPTION ? DESCRIPTION_ROWS : 1) };
    if (area.height > below.height) {
        area.height -= below.height;
        below.top = area.top + area.height;
        draw_description(start, below);
    }
    list_draw(&start->list, &start->look, area, draw_row, start);
    struct line line = line_at(&start->look, LINES - 1);
    int point = 0;
    if (start->is_typing) {
        line_put(&line, STYLE_HEADING, " Search ");
        point = editor_draw(&start->search, &line);
    } else {
        layout_draw_hints(&line, hints_of(start), "/ search  q quit");
    }
    curs_set(start->is_typing);
    move(LINES - 1, MIN(point, COLS - 1));
    refresh();
}

/* Keys. */

void start_complain(struct start *start, const char *message)
{
    buffer_truncate(&start->message, 0);
    buffer_add_text(&start->message, message);
}

bool start_go_to(struct start *start, const char *path)
{
    for (size_t i = 0; i < start->traces.count; i++)
        if (same_file(path, start->traces.items[i].path)) {
            list_jump(&start->list, start->targets.count + i);
            return true;
        }
    return false;
}

void start_take_baseline(struct start *start)
{
    const struct listed_trace *trace = trace_at(start, start->list.cursor);
    if (!trace || (trace->survey && trace->survey->failure))
        start_complain(start, "Only a trace that can be read can be the baseline.");
    else
        start->baseline = trace->path;
}

static void toggle_baseline(struct start *start)
{
    const struct listed_trace *trace = trace_at(start, start->list.cursor);
    if (trace && trace->path == start->baseline)
        start->baseline = NULL;
    else
        start_take_baseline(start);
}

struct row_search {
    const struct start *start;
    struct patterns patterns;
};

static bool row_matches(void *context, uint64_t row)
{
    struct row_search *search = context;
    const struct listed_trace *trace = trace_at(search->start, row);
    if (!trace)
        return patterns_match(&search->patterns, search->start->targets.items[row].name);
    struct buffer text = { 0 };
    if (trace->survey)
        survey_describe(trace->survey, &text);
    bool matches =
        patterns_match(&search->patterns, trace->name) ||
        (trace->survey && (patterns_match(&search->patterns, buffer_text(&text)) ||
                           patterns_match(&search->patterns, trace->survey->process) ||
                           patterns_match(&search->patterns, survey_verdict(trace->survey))));
    buffer_free(&text);
    return matches;
}

static void find(struct start *start, int step)
{
    struct row_search search = { .start = start };
    struct arena arena = { 0 };
    struct error error;
    if (start->search.text.size == 0)
        return;
    if (!patterns_add(&search.patterns, pattern_of_word(&arena, start->search.text.data), &error))
        start_complain(start, error.message);
    else if (!list_find(&start->list, step, row_matches, &search))
        start_complain(start, "No row matches.");
    patterns_free(&search.patterns);
    arena_free(&arena);
}

static void type_search(struct start *start, int key)
{
    enum action action = action_of_key(KEYS_PROMPT, key);
    start->is_typing = action != ACTION_ENTER && action != ACTION_CANCEL;
    if (start->is_typing && editor_press(&start->search, action, key))
        find(start, 0);
}

static void act(struct start *start, struct terminal *terminal, enum action action)
{
    start->is_typing = action == ACTION_SEARCH;
    if (action == ACTION_SEARCH)
        editor_begin(&start->search, "");
    else if (action == ACTION_NEXT_MATCH || action == ACTION_PREVIOUS_MATCH)
        find(start, action == ACTION_NEXT_MATCH ? 1 : -1);
    else if (action == ACTION_BASELINE)
        toggle_baseline(start);
    else if (action == ACTION_REDRAW)
        terminal_resize();
    else if (action == ACTION_MOUSE)
        terminal_use_mouse(terminal, !terminal->has_mouse);
    else
        list_act(&start->list, action);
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
static enum action take_keys(struct start *start, struct terminal *terminal)
{
    struct press press;
    while (terminal_read(&press)) {
        buffer_truncate(&start->message, 0);
        if (start->is_typing) {
            type_search(start, press.key);
            continue;
        }
        enum action action = action_of_press(start, press);
        if (action == ACTION_ENTER || action == ACTION_QUIT)
            return action;
        act(start, terminal, action);
    }
    return ACTION_NONE;
}

/* The list as a whole. */

/* Processes come and go, so each visit lists them anew. The cursor stays on its row. */
static void list_processes(struct start *start)
{
    const struct listed_trace *trace = trace_at(start, start->list.cursor);
    bool is_on_process = start->list.cursor < start->targets.count;
    int64_t pid = is_on_process ? start->targets.items[start->list.cursor].pid : 0;

    if (start->lists_processes)
        start->targets = targets_list(start->arena);
    list_set_count(&start->list, start->targets.count + start->traces.count);
    if (trace)
        start->list.cursor = start->targets.count + (size_t)(trace - start->traces.items);
    for (size_t i = 0; i < start->targets.count; i++)
        if (start->targets.items[i].pid == pid)
            start->list.cursor = i;
}

static void measure_names(struct start *start)
{
    for (uint64_t row = 0; row < start->list.count; row++) {
        const struct listed_trace *trace = trace_at(start, row);
        const char *name = trace ? trace->name : start->targets.items[row].name;
        start->name_width = MAX(start->name_width, shown_width(&start->look, name));
    }
}

static void add_trace(struct start *start, const char *path)
{
    const char *name = start->folder ? path_base_name(path) : path;
    if (start->baseline && same_file(start->baseline, path))
        start->baseline = path;
    ARRAY_PUSH(start->traces, (struct listed_trace){ path, name, NULL });
}

struct start *start_new(struct arena *arena, struct texts listed, const struct options *options,
                        struct error *error)
{
    struct folder_traces found;
    struct error ignored;
    if (listed.count == 0)
        found = folder_traces(arena, ".");
    else if (!traces_at(arena, listed, &found, error))
        return NULL;

    struct start *start = allocate(1, sizeof *start);
    *start =
        (struct start){ arena,
                        options,
                        .folder = listed.count == 0 ? "." : NULL,
                        .lists_processes = listed.count == 0 && processes_can_be_traced(&ignored),
                        .baseline = options->settings.baseline,
                        .name_width = (int)strlen("Name"),
                        .process_width = (int)strlen("Process") };
    if (listed.count == 1 && is_folder_of_traces(listed.items[0]))
        start->folder = listed.items[0];
    for (size_t i = 0; i < found.paths.count; i++)
        add_trace(start, found.paths.items[i]);
    list_processes(start);
    if (!list_is_empty(&start->list))
        return start;
    start_free(start);
    error_set(error, ERROR_USAGE,
              "this folder has no trace%s; name a trace to open, or see 'stackdive --help'",
              processes_can_be_traced(error) ? ", and no .NET process of yours is running" : "");
    return NULL;
}

void start_free(struct start *start)
{
    if (!start)
        return;
    for (size_t i = 0; i < start->traces.count; i++)
        discard_survey(start->traces.items[i].survey);
    ARRAY_FREE(start->traces);
    buffer_free(&start->message);
    editor_free(&start->search);
    free(start);
}

static struct start_choice choice_at_cursor(const struct start *start)
{
    const struct listed_trace *trace = trace_at(start, start->list.cursor);
    if (trace)
        return (struct start_choice){ trace->path, 0,
                                      trace->path == start->baseline ? NULL : start->baseline };
    if (list_is_empty(&start->list))
        return (struct start_choice){ 0 };
    return (struct start_choice){ NULL, start->targets.items[start->list.cursor].pid,
                                  start->baseline };
}

bool start_choose(struct start *start, struct terminal *terminal, struct start_choice *choice,
                  int *ending_signal, struct error *error)
{
    struct terminal_news news = { 0 };
    enum action action = ACTION_NONE;
    if (!(start->worker = worker_new(NULL, error)))
        return false;
    if (start->look.glyphs)
        list_processes(start);
    start->look = look_for(start->options);
    measure_names(start);

    while (!news.ending_signal && (action = take_keys(start, terminal)) == ACTION_NONE) {
        read_next(start);
        draw(start);
        news = terminal_wait(terminal, start->worker->done, -1);
        if (news.is_woken)
            collect(start);
    }
    /* A job that is stuck keeps its worker, until the process ends. */
    if (worker_stop(start->worker))
        worker_free(start->worker);
    start->reading = NULL;

    *choice = action == ACTION_ENTER ? choice_at_cursor(start) : (struct start_choice){ 0 };
    *ending_signal = news.ending_signal;
    return !news.ending_signal || FAIL(error, ERROR_CANCELLED, "%s", news.ending_cause);
}
