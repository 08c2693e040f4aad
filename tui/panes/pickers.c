/* Lists to pick the source, the processes and threads, and the presets from. */
#include "tui/panes/panes.h"

#include "report/report.h"
#include "tui/views/table_rows.h"

#include <inttypes.h>

static void choose_source(struct app *app, const struct pane *pane, const struct entry *entry)
{
    (void)pane;
    struct options options = app->options;
    options.query.selection.source.name = arena_text(&app->arena, entry->value);
    app_go(app, &options, app_view(app)->shows_frames ? app->view : VIEW_TREE,
           (struct goal){ .kind = GOAL_HOT_PATH });
}

static void add_sources(struct page *page, const struct scene *scene, bool with_data)
{
    const char *heading = with_data ? "In this trace" : "Not recorded: choose one to learn how";
    if (scene_is_partial(scene))
        heading = with_data ? "Seen so far" : "Not seen so far";
    for (size_t i = 0; i < scene->source_count; i++) {
        const struct source_listing *source = &scene->sources[i];
        if (source->has_data != with_data)
            continue;
        if (heading)
            page_add_heading(page, heading);
        heading = NULL;
        if (strcmp(source->name, scene->result->source) == 0)
            page->first_choice = (uint32_t)page->entries.count;
        page_add(page, (struct entry){
                           .depth = 1,
                           .label = source->name,
                           .text = source->description ? source->description : "",
                           .style = with_data ? STYLE_PLAIN : STYLE_FAINT,
                           .value = arena_text(&page->arena, source->name),
                       });
    }
}

void pick_source(struct app *app)
{
    struct pane *pane = pane_new("Source", "Enter choose", ACTION_PICK_SOURCE);
    add_sources(&pane->page, app->scene, true);
    add_sources(&pane->page, app->scene, false);
    pane->choose = choose_source;
    pane_show(app, pane);
}

static void choose_table(struct app *app, const struct pane *pane, const struct entry *entry)
{
    (void)pane;
    app_show_view(app, (enum view_id)entry->number);
}

struct table_picking {
    struct pane *pane;
    enum view_id view;
};

static void add_tables(struct page *page, const struct table_request *request, bool with_data,
                       enum view_id current)
{
    const char *heading = with_data ? "In this trace" : "Not in this trace";
    for (enum view_id view = 0; view_name_at(view); view++) {
        const struct table_type *type = table_type_named(view_name_at(view));
        const char *reason = type && type->missing_reason ? type->missing_reason(request) : NULL;
        if (!type || !reason != with_data)
            continue;
        if (heading)
            page_add_heading(page, heading);
        heading = NULL;
        /* The cursor starts on a table that has no key of its own. */
        if (view >= NUMBERED_VIEWS && (view == current || (with_data && !page->first_choice)))
            page->first_choice = (uint32_t)page->entries.count;
        page_add(page, (struct entry){
                           .depth = 1,
                           .label = arena_format(&page->arena, "%c %s",
                                                 view < NUMBERED_VIEWS ? '1' + (int)view : ' ',
                                                 type->name),
                           .text = reason ? reason : type->summary,
                           .style = with_data ? STYLE_PLAIN : STYLE_FAINT,
                           .value = type->name,
                           .number = view,
                       });
    }
}

static bool list_tables(void *data, const struct work *work)
{
    struct table_picking *picking = data;
    struct table_request request = table_request_for(work);
    if (!document_exceptions(work->document, work->progress, work->error))
        return false;
    picking->pane = pane_new("Tables", "Enter choose", ACTION_PICK_TABLE);
    picking->pane->choose = choose_table;
    add_tables(&picking->pane->page, &request, true, picking->view);
    add_tables(&picking->pane->page, &request, false, picking->view);
    return true;
}

static const struct job_type tables_job = { "listing tables", list_tables, pane_job_finish,
                                            pane_job_release };

void pick_table(struct app *app)
{
    struct table_picking *picking = allocate(1, sizeof *picking);
    picking->view = app->view;
    app_run_key_job(app, &tables_job, picking);
}

/* What an entry of a picker with marks stands for. */
enum choice { CHOICE_NONE, CHOICE_PRESET, CHOICE_PROCESS, CHOICE_THREAD };

/* The values of one kind among the marks, if the user changed any; else of the entered entry. */
static struct texts chosen_values(struct app *app, const struct pane *pane,
                                  const struct entry *entered, enum choice kind)
{
    const struct page *page = &pane->page;
    struct texts values = { 0 };
    for (size_t i = 0; entered->number != CHOICE_NONE && i < page->entries.count; i++) {
        const struct entry *entry = &page->entries.items[i];
        bool is_chosen = pane->has_new_marks ? entry->is_marked : entry == entered;
        if (is_chosen && entry->number == kind)
            values = texts_with(&app->arena, values, entry->value);
    }
    return values;
}

static const char *const MARKING_HINTS = "Enter choose  Space mark several";

static void choose_presets(struct app *app, const struct pane *pane, const struct entry *entry)
{
    struct options options = app->options;
    options.settings.presets = chosen_values(app, pane, entry, CHOICE_PRESET);
    app_edit(app, &options);
}

void pick_presets(struct app *app)
{
    struct pane *pane = pane_new("Presets", MARKING_HINTS, ACTION_PICK_PRESET);
    page_add(&pane->page, (struct entry){ .text = "    No preset", .value = "" });
    for (size_t i = 0; i < app->config->presets.count; i++) {
        const struct preset *preset = &app->config->presets.items[i];
        page_add(&pane->page,
                 (struct entry){
                     .label = preset->name,
                     .text = preset->description ? preset->description : "",
                     .is_markable = true,
                     .is_marked = texts_contain(app->options.settings.presets, preset->name),
                     .value = preset->name,
                     .number = CHOICE_PRESET,
                 });
    }
    pane->choose = choose_presets;
    pane_show(app, pane);
}

static void choose_processes(struct app *app, const struct pane *pane, const struct entry *entry)
{
    struct options options = app->options;
    options.query.selection.processes = chosen_values(app, pane, entry, CHOICE_PROCESS);
    options.query.selection.threads = chosen_values(app, pane, entry, CHOICE_THREAD);
    app_edit(app, &options);
}

static void add_owner(struct page *page, const struct options *options, const struct frame *frame,
                      const char *weight, uint32_t depth)
{
    bool is_process = frame->kind == FRAME_PROCESS;
    const char *id = arena_format(&page->arena, "%" PRId64, frame->id);
    struct buffer text = { 0 };
    name_add(&text, frame, NAME_SHORT);
    page_add(page, (struct entry){
                       .depth = depth,
                       .label = weight,
                       .text = buffer_text(&text),
                       .starts_folded = page->entries.count > 1,
                       .is_markable = true,
                       .is_marked = texts_contain(is_process ? options->query.selection.processes
                                                             : options->query.selection.threads,
                                                  id),
                       .value = id,
                       .number = is_process ? CHOICE_PROCESS : CHOICE_THREAD,
                   });
    buffer_free(&text);
}

/* Lists the process and thread frames near the roots, and notes each pid in `listed`. */
static void add_owners_of_stacks(struct page *page, const struct options *options,
                                 const struct tree *tree, struct map *listed)
{
    uint32_t process_end = 0;
    for (uint32_t node = 1; node < tree->count;) {
        struct frame frame = frames_get(&tree->frames, tree->frame[node]);
        double share = tree->total[0] > 0 ? tree->total[node] / tree->total[0] : 0;
        if (frame_kind_is_owner(frame.kind))
            add_owner(page, options, &frame, arena_format(&page->arena, "%5.1f%%", 100 * share),
                      node < process_end && frame.kind == FRAME_THREAD);
        if (frame.kind == FRAME_PROCESS) {
            map_put(listed, (uint64_t)frame.id, node);
            process_end = tree->end[node];
        }
        node = frame.kind == FRAME_PROCESS ? node + 1 : tree->end[node];
    }
}

static bool list_processes(void *data, const struct work *work)
{
    const struct options *options = work->options;
    struct options everyone = {
        .query.selection.source = options->query.selection.source,
        .query.selection.start_ms = options->query.selection.start_ms,
        .query.selection.end_ms = options->query.selection.end_ms,
        .query.filters.idle = options->query.filters.idle,
        .query.shape.verbatim = options->query.shape.verbatim,
        .query.shape.no_symbols = options->query.shape.no_symbols,
        .query.shape.symbol_paths = options->query.shape.symbol_paths,
    };
    struct result *result =
        query_run(work->document, &everyone.query, NULL, work->progress, work->error);
    if (!result)
        return false;
    struct pane *pane = pane_new("Processes and threads", MARKING_HINTS, ACTION_PICK_PROCESS);
    struct map listed = { 0 };
    page_add(&pane->page, (struct entry){ .text = "    All of them", .value = "" });
    add_owners_of_stacks(&pane->page, options, &result->tree, &listed);
    result_free(result);

    const struct trace *trace = &work->document->trace;
    for (size_t i = 0; i < trace->processes.count; i++) {
        const struct process *process = &trace->processes.items[i];
        struct frame frame = frame_named(FRAME_PROCESS, process->name);
        frame.method = process->name;
        frame.id = process->pid;
        if (map_get(&listed, (uint64_t)process->pid) == NONE)
            add_owner(&pane->page, options, &frame, "", 0);
        map_put(&listed, (uint64_t)process->pid, 0);
    }
    map_free(&listed);
    pane->choose = choose_processes;
    *(struct pane **)data = pane;
    return true;
}

static const struct job_type processes_job = { "listing processes", list_processes, pane_job_finish,
                                               pane_job_release };

void pick_processes(struct app *app)
{
    app_run_partial_key_job(app, &processes_job, allocate(1, sizeof(struct pane *)));
}
