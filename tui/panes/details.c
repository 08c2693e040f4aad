/* All that is known of the frame under the cursor: its names, weights, values and stack. */
#include "tui/panes/panes.h"

#include "query/lines/prospect.h"

#include <inttypes.h>
#include <math.h>

/* A value with members is shown cut to one line, so only this much of it is worth keeping. */
enum { LONGEST_SUMMARY = 600, DEEPEST_SUMMARY = 16 };

static void add_names(struct page *page, const struct frame *frame)
{
    page_add_field(page, "name", "%s", frame->name);
    if (*frame->path || *frame->module)
        page_add_field(page, "module", "%s", *frame->path ? frame->path : frame->module);
    if (frame->kind == FRAME_NATIVE)
        page_add_field(page, "symbols", "none yet: S looks for them");
    if (frame->is_guess)
        page_add_field(page, "symbols", "a guess, from the module's export table");
}

static void add_weight(struct page *page, const struct scene *scene, const char *label,
                       double total, double self)
{
    page_add_field(page, label, "total %s (%s%%), self %s (%s%%), in %s",
                   scene_weight(scene, total).text, scene_percent(scene, total).text,
                   scene_weight(scene, self).text, scene_percent(scene, self).text,
                   scene->result->unit);
}

static void add_weights(struct page *page, const struct scene *scene, uint32_t node)
{
    const struct tree *tree = scene->tree;
    add_weight(page, scene, "here", tree->total[node], tree_self(tree, node));
    for (size_t i = 0; i < scene->result->top.rows.count; i++) {
        const struct top_row *row = &scene->result->top.rows.items[i];
        if (scene->name_hash[row->frame] == scene_name_hash(scene, node))
            add_weight(page, scene, "anywhere", row->total, row->self);
    }
    if (tree->cpu)
        page_add_field(page, "on the CPU", "%s %s", scene_weight(scene, tree->cpu[node]).text,
                       scene->result->unit);
    if (tree->unknown && tree->unknown[node] > 0)
        page_add_field(page, "unknown", "%s %s in native code, running or waiting",
                       scene_weight(scene, tree->unknown[node]).text, scene->result->unit);
    if (scene->baseline.total)
        page_add_field(page, "baseline", "total %s, self %s",
                       scene_weight(scene, scene->baseline.total[node]).text,
                       scene_weight(scene, scene->baseline.self[node]).text);
    if (tree->merged && tree->merged[node] > 1)
        page_add_field(page, "merged", "%s frames", number_grouped(tree->merged[node], 0).text);
    if (tree->flags[node] & NODE_LOST_CHILDREN)
        page_add_field(page, "unique", "some of its callees are left out as repeats");
    if (tree->flags[node] & NODE_ADOPTED)
        page_add_field(page, "unique", "adopted: a later frame of its parent's method called it");
}

static void add_call(struct page *page, const struct scene *scene, uint32_t node)
{
    const struct calls *calls = scene->result->calls;
    uint32_t call = scene->tree->call[node];
    if (calls->kind[call] == CALL_THREAD)
        return;
    page_add_field(page, "call", "sequence %" PRId64 ", %s", calls->sequence[call],
                   call_kind_name(calls->kind[call]));
    double duration_ms = calls_duration_ms(calls, call);
    if (!isnan(duration_ms))
        page_add_field(page, "took", "%s ms", number_short(duration_ms).text);
}

static void add_value(struct page *page, const struct values *values, uint32_t index,
                      bool without_namespace)
{
    const struct value *value = &values->list.items[index];
    const char *kind = value->kind == VALUE_VOID ? "" : value_kind_name(value->kind);
    bool has_members = value->end > index + 1;
    struct buffer place = { 0 }, text = { 0 };
    value_add_place(&place, values, index);
    buffer_format(&text, "%s%s", kind, *kind ? " " : "");
    if (!has_members || value->depth < DEEPEST_SUMMARY)
        value_add_text(&text, values, index, without_namespace);
    if (has_members)
        buffer_truncate(&text, MIN(text.size, LONGEST_SUMMARY));

    if (value->is_match && page->first_choice == 0)
        page->first_choice = (uint32_t)page->entries.count;
    page_add(page, (struct entry){
                       .depth = value->depth + 1,
                       .label = buffer_text(&place),
                       .text = buffer_text(&text),
                       .style = value->is_match ? STYLE_MATCH : STYLE_PLAIN,
                       .starts_folded = !value->holds_match,
                   });
    buffer_free(&place);
    buffer_free(&text);
}

/* Marks what the value options ask for, or else the strings that the search does. */
static void mark_values(const struct app *app, struct values *values)
{
    struct options searching = { .query.filters.values[FILTER_STRING] = { &app->search.pattern,
                                                                          1 } };
    struct error ignored; /* the search has compiled this pattern already */
    struct value_filters *strings = NULL;
    if (app->search.pattern && !value_option_given(&app->scene_query.query))
        strings = value_filters_new(&searching.query, &ignored);
    value_filters_mark(strings ? strings : app->scene->value_filters, values);
    if (strings)
        value_filters_free(strings);
}

static void add_values(struct page *page, const struct app *app, uint32_t call)
{
    struct values values = { 0 };
    values_of_call(&values, app->scene->result->calls, call);
    mark_values(app, &values);
    if (values.list.count > 0)
        page_add_heading(page, "Values");
    for (uint32_t i = 0; i < values.list.count; i++)
        add_value(page, &values, i, app->resolved.display.exclude_namespace);
    values_free(&values);
}

static void go_to_frame(struct app *app, const struct pane *pane, const struct entry *entry)
{
    (void)pane;
    cursor_set(&app->cursor, entry->number);
    app_show_view(app, app->view == VIEW_FLAME ? VIEW_FLAME : VIEW_TREE);
}

struct pane *details_pane(const struct app *app, const char *line, size_t most_frames)
{
    const struct scene *scene = app->scene;
    uint32_t node = app->cursor.node;
    struct pane *pane =
        pane_new("Details", "Space fold  Enter go to frame  y copy", ACTION_DETAILS);
    struct page *page = &pane->page;
    struct frame frame = scene_frame(scene, node);

    page_add_heading(page, "Frame");
    add_names(page, &frame);
    if (line)
        page_add_field(page, "heaviest line", "%s; a shows them all", line);
    add_weights(page, scene, node);
    if (scene_is_calls(scene)) {
        add_call(page, scene, node);
        add_values(page, app, scene->tree->call[node]);
    }
    page_add_heading(page, app->resolved.query.shape.invert ? "Stack, outermost first"
                                                            : "Stack, innermost first");
    for (; node != 0 && most_frames-- > 0; node = scene->tree->parent[node]) {
        frame = scene_frame(scene, node);
        struct buffer name = { 0 };
        name_add(&name, &frame, app->resolved.display.names);
        page_add(page, (struct entry){
                           .depth = 1, .text = buffer_text(&name), .value = "", .number = node });
        buffer_free(&name);
    }
    pane->is_of_scene = true;
    pane->choose = go_to_frame;
    return pane;
}

struct line_job {
    const char *name;
    struct buffer line;
};

static bool find_line(void *data, const struct work *work)
{
    struct line_job *job = data;
    const struct query *query = &work->options->query;
    struct line_list list = { 0 };
    bool are_likely = false;
    bool ok =
        !lines_are_quick(work->document) ||
        (lines_are_likely(work->document, query, &are_likely, work->progress, work->error) &&
         (!are_likely || lines_select(work->document, query, &list, work->progress, work->error)));
    const struct line_row *row = ok ? line_list_heaviest(&list, job->name, TOP_BY_TOTAL) : NULL;
    if (row)
        buffer_format(&job->line, "%s:%" PRIu32, row->frame.file, row->frame.line);
    line_list_free(&list);
    return ok;
}

static void show_with_line(void *data, struct app *app)
{
    const struct line_job *job = data;
    if (!prompt_is_open(&app->prompt) && app->cursor.node != 0 &&
        strcmp(tree_name(app->scene->tree, app->cursor.node), job->name) == 0)
        pane_show(app, details_pane(app, job->line.data, SIZE_MAX));
}

static void release_line(void *data)
{
    buffer_free(&((struct line_job *)data)->line);
}

static const struct job_type line_job = { "reading the lines", find_line, show_with_line,
                                          release_line };

void details_show(struct app *app)
{
    struct frame frame = scene_frame(app->scene, app->cursor.node);
    if (frame.kind != FRAME_CODE || scene_is_calls(app->scene) ||
        app->live.state == LIVE_FOLLOWING || scene_is_partial(app->scene)) {
        pane_show(app, details_pane(app, NULL, SIZE_MAX));
        return;
    }
    struct line_job *job = allocate(1, sizeof *job);
    job->name = arena_text(&app->arena, frame.name);
    app_run_key_job(app, &line_job, job);
}
