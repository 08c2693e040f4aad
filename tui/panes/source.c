/* The source of a function, with the keys that follow its calls and open it in an editor. */
#include "model/methods.h"
#include "tui/commands/commands.h"
#include "tui/panes/panes.h"

/* One function, and the way back along the calls that led to it. */
struct visit {
    struct source_list source;
    const char *source_name; /* of the stacks, if they are not the query's; else NULL */
    struct visit *earlier;
};

static void release_visits(void *state)
{
    for (struct visit *visit = state, *earlier; visit; visit = earlier) {
        earlier = visit->earlier;
        source_list_free(&visit->source);
        free(visit);
    }
}

struct source_job {
    struct visit *visit;
    struct code_place place;
    enum action action; /* ACTION_SOURCE, ACTION_EDIT, or ACTION_ENTER from the pane itself */
};

bool source_read(struct source_list *list, struct code_place place, const char *source,
                 const struct work *work)
{
    struct query query = work->options->query;
    struct line_list lines = { 0 };

    if (source)
        query.selection.source.name = source;
    bool ok = lines_select(work->document, &query, &lines, work->progress, work->error);
    if (ok) {
        annotate(work->document, &query, &lines, place, work->options->display.source_folders,
                 &list->annotation);
        source_list_start(list);
    }
    line_list_free(&lines);
    return ok;
}

static bool read_source(void *data, const struct work *work)
{
    struct source_job *job = data;

    return source_read(&job->visit->source, job->place, job->visit->source_name, work);
}

static void edit_line(struct app *app, const struct source_list *source)
{
    const struct annotation *annotation = &source->annotation;
    const struct annotated_line *line = source_list_line(source);

    if (line->file != annotation->file)
        app_say(app, STYLE_HOT, "That line is in another file; Enter opens it.");
    else if (!annotation->code.path)
        app_say(app, STYLE_HOT, "There is no file to edit: %s%s; name its folder with --sources.",
                annotation->code.trouble ? annotation->code.trouble : line->file,
                annotation->code.trouble ? "" : " is not on this machine");
    else if (edit_file(app, annotation->code.path, line->line) &&
             annotation->code.match == SOURCE_DIFFERS)
        app_say(app, STYLE_HOT, "That file differs from the one that was compiled.");
}

void source_add_why_not(struct buffer *out, const struct annotation *annotation)
{
    struct buffer name = { 0 };

    name_add(&name, &annotation->function, NAME_SHORT);
    if (annotation->reason)
        buffer_format(out, "No lines for %s: %s.", buffer_text(&name), annotation->reason);
    else
        buffer_add_text(out, "No stack that is chosen here passes through that function.");
    buffer_free(&name);
}

static const struct pane_type source_pane;

static void show_source(void *data, struct app *app)
{
    struct source_job *job = data;
    struct visit *visit = job->visit;

    if (prompt_is_open(&app->prompt))
        return;
    if (list_is_empty(&visit->source.list)) {
        struct buffer why = { 0 };
        source_add_why_not(&why, &visit->source.annotation);
        app_say(app, STYLE_HOT, "%s", why.data);
        buffer_free(&why);
        return;
    }
    if (job->action == ACTION_EDIT) {
        edit_line(app, &visit->source);
        return;
    }
    if (job->action == ACTION_SOURCE)
        pane_show(app,
                  pane_new_of(
                      &source_pane,
                      "]/[ heavy lines  Enter follow call  v editor  Backspace back  h/l sideways",
                      ACTION_SOURCE));
    if (!app->pane || app->pane->type != &source_pane)
        return;
    visit->earlier = app->pane->state;
    app->pane->state = visit;
    job->visit = NULL;
}

static void release_job(void *data)
{
    release_visits(((struct source_job *)data)->visit);
}

static const struct job_type source_job = { "reading the lines", read_source, show_source,
                                            release_job };

void source_open(struct app *app, struct code_place place, const char *source, enum action action)
{
    struct source_job *job = allocate(1, sizeof *job);
    struct visit *visit = allocate(1, sizeof *visit);
    struct arena *arena = &visit->source.annotation.arena;

    visit->source_name = source ? arena_text(arena, source) : NULL;
    place.name = arena_text(arena, place.name);
    place.file = place.line ? arena_text(arena, place.file) : NULL;
    *job = (struct source_job){ visit, place, action };
    app_run_key_job(app, &source_job, job);
}

void source_open_frame(struct app *app, const struct frame *frame, const char *source,
                       enum action action)
{
    if (frame->kind == FRAME_CODE || frame->kind == FRAME_NATIVE)
        source_open(app, (struct code_place){ frame->name, frame->file, frame->line }, source,
                    action);
    else
        app_say(app, STYLE_HOT, "This frame is no function, so it has no source.");
}

/* A process, a thread or a marker stands for the code that is nearest to it. */
static void open_cursor(struct app *app, enum action action)
{
    const struct tree *tree = app->scene->tree;
    uint32_t node = app->cursor.node;
    struct frame frame = scene_frame(app->scene, node);

    while (node && !app->resolved.query.shape.invert &&
           (frame.kind == FRAME_THROW || frame.kind == FRAME_MARKER ||
            frame.kind == FRAME_TIME_KIND || frame_is_dispatch(&frame)))
        frame = scene_frame(app->scene, node = tree->parent[node]);
    source_open_frame(app, &frame, NULL, action);
}

void source_show(struct app *app)
{
    open_cursor(app, ACTION_SOURCE);
}

void source_edit(struct app *app)
{
    open_cursor(app, ACTION_EDIT);
}

static void follow(struct app *app, const struct visit *visit)
{
    const struct annotated_line *line = source_list_line(&visit->source);

    if (line->file != visit->source.annotation.file)
        source_open(app, (struct code_place){ line->function->name, line->file, line->line },
                    visit->source_name, ACTION_ENTER);
    else if (line->callee)
        source_open(app, (struct code_place){ .name = line->callee->name }, visit->source_name,
                    ACTION_ENTER);
    else
        app_say(app, STYLE_HOT, "No stack shows a call from this line.");
}

static bool act(struct app *app, struct pane *pane, enum action action)
{
    struct visit *visit = pane->state;

    if (action == ACTION_UNDO && visit->earlier) {
        pane->state = visit->earlier;
        visit->earlier = NULL;
        release_visits(visit);
    } else if (action == ACTION_ENTER) {
        follow(app, visit);
    } else if (action == ACTION_EDIT) {
        edit_line(app, &visit->source);
    } else {
        return source_list_act(&visit->source, action);
    }
    return true;
}

static void draw(struct app *app, void *state, struct area area)
{
    source_list_draw(&((struct visit *)state)->source, &app->look,
                     (struct rectangle){ area, 0, COLS }, app->resolved.display.names,
                     &app->search.patterns);
}

static void describe(const struct app *app, void *state, struct line *line)
{
    source_list_describe(&((struct visit *)state)->source, line, app->resolved.display.names);
}

static struct list *list_of(void *state)
{
    return &((struct visit *)state)->source.list;
}

static bool find(void *state, struct patterns *wanted, int step)
{
    return source_list_find(&((struct visit *)state)->source, wanted, step);
}

static const struct pane_type source_pane = { draw, describe, list_of, act, find, release_visits };
