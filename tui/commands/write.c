/* Writing the view to a file: asks for a format, then for a name. */
#include "tui/commands/commands.h"

#include "base/text.h"
#include "options/inputs.h"
#include "os/path.h"
#include "report/destination.h"
#include "report/report.h"
#include "tui/views/table_view.h"

#include <inttypes.h>

static const struct {
    const char *name, *extension, *description;
} table_formats[] = {
    [OUTPUT_TEXT] = { "text", ".txt", "as the command prints it" },
    [OUTPUT_JSON] = { "json", ".json", "for programs" },
    [OUTPUT_CSV] = { "csv", ".csv", "for spreadsheets" },
    [OUTPUT_MARKDOWN] = { "markdown", ".md", "for issues and job summaries" },
};

struct order {
    const char *report; /* NULL for the recording of the attachment */
    const struct attachment *attachment;
    struct destination destination;
    struct options options;
    const char *replaces; /* the existing file that the user has been asked about */
};

static bool write_report(struct order *order, struct output *output, const struct work *work)
{
    struct report report = report_named(order->report);
    struct report_outcome outcome = { 0 };
    struct document *runs[] = { report.compares ? work_open(work, order->options.settings.baseline)
                                                : NULL,
                                work->document };
    struct report_request request = {
        .document = work->document,
        .runs = report.compares ? runs : NULL,
        .sides = { report.compares, report.compares },
        .options = &order->options,
        .progress = work->progress,
        .out = output_stream(output),
        .ascii = order->options.display.ascii,
    };
    bool ok = (runs[0] || !report.compares) &&
              report_write(&report, &request, NULL, &outcome, work->error);
    report_outcome_free(&outcome);
    return ok;
}

static bool write_file(void *data, const struct work *work)
{
    struct order *order = data;
    struct output *output = destination_open(&order->destination, work->error);
    if (!output)
        return false;
    bool ok = (order->report ? write_report(order, output, work)
                             : output_copy_recording(output, order->attachment->trace,
                                                     work->progress, work->error)) &&
              progress_update(work->progress, 0, work->error);
    if (ok)
        *work->is_final =
            destination_commit(&order->destination, output, work->progress, work->error);
    else
        output_discard(output);
    return *work->is_final;
}

static void say_written(void *data, struct app *app)
{
    const struct order *order = data;
    app_say(app, STYLE_PLAIN, "Wrote %s%s.", order->destination.path,
            order->destination.kept_original ? ", and kept the earlier file as " OLD_SUFFIX : "");
}

static const struct job_type write_job = { "writing", write_file, say_written, NULL };

bool write_is_under_way(const struct app *app)
{
    return app->key_job.type == &write_job ||
           (app->worker->job.type == &write_job && !progress_cancelled(&app->worker->progress));
}

/* Why the file is not to be written just yet; or NULL. */
static const char *objection_to(struct app *app, struct order *order)
{
    const char *path = order->destination.path;
    if (!*path || strcmp(path, "-") == 0)
        return "Give the name of a file.";
    if (!path_exists(path))
        return NULL;
    if (is_part_of_trace(app->path, path) || is_named_input(&app->resolved, app->config, path))
        return "That is an input, which is never overwritten.";
    if (!path_is_file(path))
        return "That is not a regular file.";
    const char *obstacle = destination_obstacle(&order->destination);
    if (obstacle)
        return arena_format(&app->arena, "That is %s; only --force replaces it.", obstacle);
    if (order->replaces && strcmp(order->replaces, path) == 0)
        return NULL;
    order->replaces = path;
    return "That file exists. Press Enter again to replace it.";
}

static bool accept_path(struct app *app, const char *text)
{
    struct order *order = app->prompt.context;
    order->destination.path = path_expanded(&app->arena, text);
    const char *objection = objection_to(app, order);
    prompt_note(&app->prompt, false, "");
    if (objection) {
        prompt_note(&app->prompt, true, objection);
        return false;
    }
    app_run_key_job(app, &write_job, order);
    app->prompt.context = NULL;
    return true;
}

static const struct prompt_type path_prompt = {
    .kind = PROMPT_FILE,
    .label = "write to:",
    .advice = "Enter writes the file. Tab completes, Ctrl-U clears.",
    .accept = accept_path,
    .complete = complete_path,
};

static const char *report_to_write(const struct app *app)
{
    const struct view *view = app_view(app);
    if (app->scene->baseline.total &&
        (app->view == VIEW_TREE || app->view == VIEW_FLAME || app->view == VIEW_TOP))
        return "diff";
    return view->table ? table_shown_for(view->table, app->scene)->name
                       : report_of_view(view->name);
}

/* Returns the view's order, if the report knows it: only the viewer sorts by change or field. */
static const char *order_for_report(const struct app *app)
{
    const char *by = app->options.display.by;
    const struct table_type *table = app_view(app)->table;
    if (!table || !view_order(table->orders, &app->options))
        return NULL;
    return strcmp(report_to_write(app), "diff") != 0 || strcmp(by, "total") == 0 ? by : NULL;
}

/* The entry of the recording has this number. Those of exports have NONE. */
enum { RECORDING = COUNT_OF(table_formats) };

static const char *suggested_path(struct app *app, bool is_recording, const char *extension)
{
    if (is_recording)
        return arena_format(&app->arena, "%s-%" PRId64 "%s", app->attachment->target.name,
                            app->attachment->target.pid, extension);
    const char *file = app->attachment               ? app->attachment->target.name
                       : strcmp(app->path, "-") == 0 ? "stackdive"
                                                     : path_base_name(app->path);
    return arena_format(&app->arena, "%.*s-%s%s", (int)strcspn(file, "."), file,
                        app_view(app)->name, extension);
}

static void ask_for_path(struct app *app, const struct pane *pane, const struct entry *entry)
{
    (void)pane;
    struct order *order = allocate(1, sizeof *order);
    const char *extension;
    order->options = app->resolved;
    if (app_view(app)->add_options)
        app_view(app)->add_options(app, app_view_state(app), &order->options);
    order->destination.force = app->resolved.settings.force;
    const char *inputs[] = { app->path, app->resolved.settings.baseline };
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        if (inputs[i])
            order->destination.inputs =
                texts_with(&app->arena, order->destination.inputs, inputs[i]);
    order->options.display.by = order_for_report(app);
    order->options.display.as_tree = app->view != VIEW_TOP;
    if (entry->number < COUNT_OF(table_formats)) {
        order->report = report_to_write(app);
        order->options.display.format = (enum output_format)entry->number;
        order->options.display.unlimited = true;
        if (app_view(app)->table && app_view(app)->table->view.print_alike)
            app_view(app)->table->view.print_alike(&order->options.display);
        extension = table_formats[entry->number].extension;
    } else if (entry->number == RECORDING) {
        order->attachment = app->attachment;
        extension = ".nettrace";
    } else {
        order->report = "export";
        order->options.settings.to = entry->value;
        order->options.query.shape.tidy = !order->options.query.shape.verbatim;
        order->destination.format = format_named(entry->value);
        extension = order->destination.format->extension;
    }
    prompt_open(app, &path_prompt, suggested_path(app, entry->number == RECORDING, extension),
                order);
}

static void add_format(struct page *page, const char *name, const char *text, uint32_t number)
{
    page_add(page, (struct entry){
                       .depth = 1, .label = name, .text = text, .value = name, .number = number });
}

static bool can_export(const struct app *app, const struct format *format)
{
    return format->write && (scene_is_calls(app->scene) || strcmp(format->name, "debugtools") != 0);
}

void write_begin(struct app *app)
{
    struct pane *pane = pane_new("Write to a file", "Enter choose", ACTION_WRITE);
    struct page *page = &pane->page;
    if (app->attachment) {
        page_add_heading(page, "The time that is shown");
        add_format(page, "nettrace", "every event and stack, whatever the filters", RECORDING);
        pane->is_of_scene = true;
    }
    page_add_heading(
        page, arena_format(&page->arena, "This view, as the %s report", report_to_write(app)));
    bool is_table = strcmp(report_to_write(app), "summary") != 0;
    for (uint32_t i = 0; i < COUNT_OF(table_formats); i++)
        if (is_table || i != OUTPUT_CSV)
            add_format(page, table_formats[i].name, table_formats[i].description, i);
    page_add_heading(page, "These stacks, for another tool");
    for (size_t i = 0; format_at(i); i++)
        if (can_export(app, format_at(i)))
            add_format(page, format_at(i)->name, format_at(i)->description, NONE);
    page->first_choice = 1;
    pane->choose = ask_for_path;
    pane_show(app, pane);
}
