/* Each section of a summary adds its lines and its JSON field, or only an empty field. */
#include "report/summary_figures.h"

#include "base/number.h"
#include "base/text.h"
#include "query/exceptions/exceptions.h"
#include "query/hot_path.h"
#include "query/jit.h"
#include "query/operations.h"
#include "query/threads/waits.h"
#include "query/top.h"
#include "tables/stack_rows.h"

#include <math.h>

enum { LONGEST_NAME = 52 }; /* what fits on a line of 80 beside two numbers */

/* Returns the frame's name in the query's style. For text, a very long one is shortened. */
static const char *summary_name(struct summary *summary, const struct frame *frame)
{
    struct buffer name = { 0 };
    const struct options *options = summary->options;
    name_add(&name, frame, options->display.names);
    if (name.size > LONGEST_NAME && options->display.format == OUTPUT_TEXT &&
        options->display.names == NAME_SHORT && !options->display.unlimited) {
        buffer_truncate(&name, 0);
        name_add_fitted(&name, frame, NAME_SHORT, LONGEST_NAME, summary->ascii);
    }
    return arena_take(&summary->digest->arena, &name);
}

/* Returns a target for the viewer, with one option on top of the query, unless `option` is NULL. */
static struct digest_target summary_target(struct summary *summary, const char *view,
                                           const char *frame, const char *option, const char *value)
{
    struct arena *arena = &summary->digest->arena;
    struct digest_target target = { .view = view,
                                    .frame = frame ? arena_text(arena, frame) : NULL };
    if (option)
        target.arguments = texts_with(arena, texts_with(arena, target.arguments, option), value);
    return target;
}

/* These sections say what is hot in the result's tree. */

enum { PROCESSES_TO_NAME = 3, FRAMES_OF_THE_PATH = 4, METHODS_TO_NAME = 4 };
enum { ROOM_FOR_THE_PATH = 110 }; /* two lines, as they wrap */

static double percent_of(const struct tree *tree, double weight)
{
    return tree->total[0] != 0 ? 100 * weight / tree->total[0] : 0;
}

static void add_processes(struct summary *summary)
{
    const struct tree *tree = &summary->result->tree;
    struct digest *digest = summary->digest;
    const char *text = NULL;
    size_t count = 0;
    json_out_open(&digest->json, "processes", '[');
    for (uint32_t node = 1; node < tree->count; node = tree->end[node]) {
        struct frame frame = frames_get(&tree->frames, tree->frame[node]);
        if (frame.kind != FRAME_PROCESS || count++ >= PROCESSES_TO_NAME)
            continue;
        json_out_open(&digest->json, NULL, '{');
        json_out_number(&digest->json, "pid", (double)frame.id);
        json_out_text(&digest->json, "name", frame.method);
        json_out_number(&digest->json, "total", tree->total[node]);
        json_out_close(&digest->json, '}');
        text = arena_format(&digest->arena, "%s%s%s %.0f%%", text ? text : "", text ? ", " : "",
                            summary_name(summary, &frame), percent_of(tree, tree->total[node]));
    }
    json_out_close(&digest->json, ']');

    if (count > PROCESSES_TO_NAME)
        text = arena_format(&digest->arena, "%s, %zu more", text, count - PROCESSES_TO_NAME);
    digest_section(digest, "Processes");
    if (text) {
        struct digest_line *line = digest_add(digest, "%s", text);
        line->is_prose = true;
        line->spare = count > 1 || !summary_has_alarm(summary) ? SPARE_FIGURE : SPARE_BESIDE_ALARM;
        line->target.view = "tree";
    }
}

static const char *step_name(struct summary *summary, const struct hot_path *path, size_t index)
{
    const struct tree *tree = &summary->result->tree;
    struct frame frame = frames_get(&tree->frames, tree->frame[path->steps.items[index].node]);
    return summary_name(summary, &frame);
}

/* Returns the first of the innermost steps that there is room for, beside `taken` other frames. */
static size_t first_to_name(struct summary *summary, const struct hot_path *path, size_t taken)
{
    size_t count = path->steps.count, named = 0;
    size_t size = taken * ROOM_FOR_THE_PATH / FRAMES_OF_THE_PATH;
    for (; named < MIN(count, FRAMES_OF_THE_PATH - taken); named++) {
        size += strlen(step_name(summary, path, count - 1 - named)) + strlen(" > ");
        if (size > ROOM_FOR_THE_PATH && named + taken >= 2)
            break;
    }
    return count - named;
}

/* Dots stand for frames that are left out between the node `*last` and this step. */
static void add_step(struct summary *summary, struct buffer *text, const struct hot_path *path,
                     size_t index, uint32_t *last)
{
    const struct tree *tree = &summary->result->tree;
    uint32_t node = path->steps.items[index].node, caller = tree->parent[node];
    if (caller != *last && !(tree_is_owner(tree, caller) && tree->parent[caller] == *last))
        buffer_format(text, "%s%s", text->size ? " > " : "", summary->ascii ? "..." : "…");
    buffer_format(text, "%s%s", text->size ? " > " : "", step_name(summary, path, index));
    *last = node;
}

static void add_hot_path_line(struct summary *summary, const struct hot_path *path)
{
    const struct tree *tree = &summary->result->tree;
    struct hot_step end = ARRAY_LAST(path->steps);
    struct buffer text = { 0 };
    size_t first = first_to_name(summary, path, 0);
    uint32_t last = 0;
    /* The user's own code is named, however much framework lies below it. */
    if (path->own_end > 0 && path->own_end <= first) {
        add_step(summary, &text, path, path->own_end - 1, &last);
        first = first_to_name(summary, path, 1);
    }
    for (size_t i = first; i < path->steps.count; i++)
        add_step(summary, &text, path, i, &last);
    /* Beside the waits of a whole machine, any path is 0%. */
    if (tree->cpu && percent_of(tree, end.total) < 1)
        buffer_format(&text, " (%s %s", number_short(end.total).text, summary->result->unit);
    else
        buffer_format(&text, " (%.0f%%", percent_of(tree, end.total));
    if (path->thread_count > 1)
        buffer_format(&text, ", in %zu threads", path->thread_count);

    struct digest_line *line = digest_add(summary->digest, "%s)", buffer_text(&text));
    line->is_prose = true;
    line->spare = summary_has_alarm(summary) ? SPARE_BESIDE_ALARM : SPARE_FIGURE;
    line->target = summary_target(summary, "tree", tree_name(tree, end.node), NULL, NULL);
    buffer_free(&text);
}

static void add_idle_line(struct summary *summary)
{
    const char *text = "the process was idle: its threads did little but wait for work";
    digest_section(summary->digest, "Idle");
    if (!summary_has_alarm(summary))
        digest_add(summary->digest, "%s", text)->is_prose = true;
    if (summary->options->display.format == OUTPUT_JSON)
        warn(&summary->digest->warnings, WARNING_NOTE, "%s", text);
}

static bool path_is_said(const struct summary *summary, const struct hot_path *path)
{
    const struct tree *tree = &summary->result->tree;

    if (!summary_has_alarm(summary) || path->own_end == 0 || summary->options->display.unlimited)
        return false;
    struct frame own =
        frames_get(&tree->frames, tree->frame[path->steps.items[path->own_end - 1].node]);
    return summary_has_named(summary, &own, false);
}

static void add_hot_path(struct summary *summary)
{
    const struct tree *tree = &summary->result->tree;
    struct digest *digest = summary->digest;
    struct hot_path path = summary->result->is_idle ? (struct hot_path){ 0 } : hot_path_of(tree, 0);

    json_out_open(&digest->json, "hot_path", '[');
    for (size_t i = 0; i < path.steps.count; i++) {
        json_out_open(&digest->json, NULL, '{');
        json_out_text(&digest->json, "name", tree_name(tree, path.steps.items[i].node));
        json_out_number(&digest->json, "total", path.steps.items[i].total);
        json_out_close(&digest->json, '}');
    }
    json_out_close(&digest->json, ']');

    if (summary->result->is_idle)
        add_idle_line(summary);
    digest_section(digest, "Hot path");
    summary->has_told_hottest = path_is_said(summary, &path);
    /* A path that reaches no frame says nothing about what is hot. */
    if (path.steps.count && !tree_is_owner(tree, ARRAY_LAST(path.steps).node) &&
        !summary->has_told_hottest)
        add_hot_path_line(summary, &path);
    hot_path_free(&path);
}

static void add_method(struct summary *summary, const struct top_row *row, unsigned spare,
                       int width)
{
    const struct tree *tree = &summary->result->tree;
    struct digest *digest = summary->digest;
    struct frame frame = frames_get(&tree->frames, row->frame);
    json_out_open(&digest->json, NULL, '{');
    json_out_text(&digest->json, "name", row->name);
    json_out_number(&digest->json, "self", row->self);
    json_out_number(&digest->json, "total", row->total);
    json_out_close(&digest->json, '}');

    if (summary->has_told_hottest)
        return;

    /* Markdown keeps no columns. */
    double percent = percent_of(tree, row->self);
    struct number_text self = number_short(row->self);
    const char *name = summary_name(summary, &frame);
    struct digest_line *line =
        summary->options->display.format == OUTPUT_MARKDOWN
            ? digest_add(digest, "%.1f%% (%s%s) %s", percent, self.text,
                         unit_after(&digest->arena, row->self, summary->result->unit), name)
            : digest_add(digest, "%4.1f%%  %*s  %s", percent, width, self.text, name);
    line->is_prose = true;
    line->spare = summary_has_alarm(summary) ? SPARE_BESIDE_ALARM : MAX(spare, SPARE_FIGURE);
    line->target = summary_target(summary, "top", row->name, NULL, NULL);
}

/* The callers of "module!?" are those of a whole module, so a named frame says more. */
static void suggest_callers(struct summary *summary, const struct top_row *const *rows,
                            size_t count)
{
    const struct frames *frames = &summary->result->tree.frames;
    for (size_t i = 0; i < count; i++) {
        struct frame frame = frames_get(frames, rows[i]->frame);
        if (frame.kind == FRAME_MARKER || (frame.kind == FRAME_NATIVE && frame.id == 0))
            continue;

        struct buffer name = { 0 };
        name_add(&name, &frame, summary->options->display.names);
        if (buffer_text(&name)[0] == '-')
            summary_suggest(summary, "callers",
                            (const char *const[]){ "--", buffer_text(&name), NULL });
        else
            summary_suggest(summary, "callers", (const char *const[]){ buffer_text(&name), NULL });
        buffer_free(&name);
        return;
    }
}

static void add_hottest(struct summary *summary)
{
    const struct tree *tree = &summary->result->tree;
    struct top top = top_of(tree);
    const struct top_row *chosen[METHODS_TO_NAME];
    size_t count = 0, width = 0, wanted = summary->result->is_idle ? 0 : METHODS_TO_NAME;
    for (size_t i = 0; i < top.rows.count && count < wanted; i++) {
        const struct top_row *row = &top.rows.items[i];
        if (top_row_is_hot(tree, row)) {
            chosen[count++] = row;
            width = MAX(width, strlen(number_short(row->self).text));
        }
    }

    static const unsigned spare[METHODS_TO_NAME] = { 0, 0, SPARE_THIRD_ROW, SPARE_FOURTH_ROW };
    bool counts = strcmp(summary->result->unit, "count") == 0;
    digest_section(summary->digest, summary->result->calls ? "Most called"
                                    : counts               ? "Most often"
                                                           : "Hottest");
    json_out_open(&summary->digest->json, "hottest", '[');
    for (size_t i = 0; i < count; i++)
        add_method(summary, chosen[i], spare[i], (int)width);
    json_out_close(&summary->digest->json, ']');

    suggest_callers(summary, chosen, summary->has_told_hottest ? 0 : count);
    top_free(&top);
}

/* These sections say what held the program up. Each may cost a pass over the events. */

enum { WAITS_TO_NAME = 3, TYPES_TO_NAME = 3, LONGEST_MESSAGE = 160 };

static bool has_source(struct summary *summary, const char *name)
{
    struct source_listing *sources;
    size_t count = document_list_sources(summary->document, (struct event_sources){ 0 },
                                         &summary->digest->arena, &sources);
    for (size_t i = 0; i < count; i++) {
        if (strcmp(sources[i].name, name) == 0)
            return sources[i].has_data;
    }
    return false;
}

/* A thread's number alone tells nobody anything. */
static const char *process_of(struct summary *summary, const struct tracks *tracks,
                              const struct site *site)
{
    uint32_t slot = caller_slot(&tracks->weighed, tracks->sites.stacks[site->slot].site_slot);
    struct frame parent = tracks_frame(tracks, slot ? slot_frame(&tracks->weighed, slot) : NONE);
    return parent.kind == FRAME_PROCESS
               ? arena_format(&summary->digest->arena, " of %s", summary_name(summary, &parent))
               : "";
}

static void add_wait(struct summary *summary, const struct tracks *tracks,
                     const struct wait_row *wait, unsigned spare, int width)
{
    struct digest *digest = summary->digest;
    const struct site *site = &tracks->sites.list.items[wait->site];
    struct frame caller = tracks_frame(tracks, site->frame);
    struct frame callee = tracks_frame(tracks, tracks->sites.stacks[site->slot].call);
    const char *how = "";
    json_out_open(&digest->json, NULL, '{');
    json_out_text(&digest->json, "name", caller.name);
    json_out_text(&digest->json, "waits_in", callee.name);
    json_out_number(&digest->json, "total_ms", wait->total_ms);
    json_out_close(&digest->json, '}');
    if (summary_has_named(summary, &caller, true))
        return;
    if (callee.name)
        how = arena_format(&digest->arena, " in %s", summary_name(summary, &callee));
    struct digest_line *line =
        digest_add(digest, "%*s ms  %s%s%s", width, number_short(wait->total_ms).text,
                   summary_name(summary, &caller),
                   caller.kind == FRAME_THREAD ? process_of(summary, tracks, site) : "", how);
    line->is_prose = true;
    line->indent = (unsigned)width + sizeof " ms  " - 1;
    line->spare = MAX(spare, SPARE_FIGURE);
    line->target = summary_target(summary, "tree", caller.name, "--source", "thread-time");
}

/* Returns whether the wait is a trifle beside the first, or holds nothing up and matters less. */
static bool is_of_a_bystander(const struct wait_row *wait, const struct wait_row *first)
{
    return wait->total_ms < first->rank / 100 ||
           (wait->rank < wait->total_ms && wait->rank < first->rank / 2);
}

static void add_waits(struct summary *summary, const struct tracks *tracks)
{
    struct waits waits = waits_of(tracks, false);
    size_t count = MIN(waits.rows.count, WAITS_TO_NAME), width = 0;
    while (count > 0 && (waits.rows.items[count - 1].count == 0 ||
                         wait_is_background(&waits.rows.items[count - 1]) ||
                         is_of_a_bystander(&waits.rows.items[count - 1], &waits.rows.items[0])))
        count--;
    for (size_t i = 0; i < count; i++)
        width = MAX(width, strlen(number_short(waits.rows.items[i].total_ms).text));
    for (size_t i = 0; i < count; i++)
        add_wait(summary, tracks, &waits.rows.items[i], i < 2 ? 0 : SPARE_THIRD_ROW, (int)width);
    if (count > 0 && strcmp(summary->result->source, "thread-time") != 0)
        summary_suggest(summary, "tree", (const char *const[]){ "--source", "thread-time", NULL });
    else if (count > 0 && !summary->options->query.filters.no_waits &&
             waits.rows.items[0].total_ms > summary->result->tree.total[0] / 4)
        summary_suggest(summary, "top", (const char *const[]){ "--no-waits", NULL });
    waits_free(&waits);
}

static bool add_waits_section(struct summary *summary, struct error *error)
{
    digest_section(summary->digest, "Waits");
    json_out_open(&summary->digest->json, "waits", '[');
    if (has_source(summary, "thread-time")) {
        struct options options = summary_scope(summary);
        struct tracks tracks;
        options.query.selection.source.name = "thread-time";
        bool ok = tracks_init(&tracks, summary->document, &options.query, TRACKS_FOR_WAITS,
                              summary->progress, error);
        if (ok)
            add_waits(summary, &tracks);
        tracks_free(&tracks);
        if (!ok)
            return false;
    }
    json_out_close(&summary->digest->json, ']');
    return true;
}

/* Returns the first exception that was not handled, or else the first. */
static const struct exception *example_of(const struct exception_group *group)
{
    const struct exception *example = group->members[0];
    for (size_t i = 0; group->unhandled && example->status != EXCEPTION_INCOMPLETE; i++)
        example = group->members[i];
    return example;
}

static void add_exception_json(struct json_out *json, const struct exception_group *group)
{
    const struct exception *example = example_of(group);
    json_out_open(json, NULL, '{');
    json_out_text(json, "type", example->type);
    json_out_number(json, "count", (double)group->count);
    json_out_number(json, "unhandled",
                    example->status == EXCEPTION_STATUS_UNKNOWN ? NAN : (double)group->unhandled);
    json_out_text(json, "message", example->message);
    json_out_text(json, "thrown_frame", example->thrown_frame);
    json_out_text(json, "user_frame", example->user_frame);
    json_out_close(json, '}');
}

static void add_exception_line(struct summary *summary, const struct exception_group *group,
                               int width)
{
    struct digest *digest = summary->digest;
    const struct exception *example = example_of(group), *first = group->members[0];
    struct buffer text = { 0 };
    buffer_format(&text, "%*s %s", width, number_grouped((double)group->count, 0).text,
                  short_type_name(example->type));
    if (group->unhandled == group->count)
        buffer_add_text(&text, ", unhandled,");
    else if (group->unhandled)
        buffer_format(&text, ", %zu unhandled,", group->unhandled);
    /* Each await throws the exception anew, and only the first throw is at its cause. */
    const char *thrower = first->user_frame ? first->user_frame : first->thrown_frame;
    if (thrower)
        buffer_format(&text, " %s %s",
                      (first->user_frame ? group->common.user_frame : group->common.thrown_frame)
                          ? "from"
                          : "first from",
                      short_method_name(&digest->arena, thrower));
    if (example->message && *example->message)
        buffer_format(&text, ": %.*s", (int)text_fit(example->message, LONGEST_MESSAGE),
                      example->message);

    struct digest_line *line = digest_add(digest, "%s", buffer_text(&text));
    line->is_prose = group->unhandled > 0;
    line->spare = group->unhandled ? 0 : SPARE_CONTEXT;
    line->target = summary_target(summary, "exceptions", example->type, NULL, NULL);
    buffer_free(&text);
}

static void add_exception_lines(struct summary *summary, const struct exception_group *groups,
                                size_t count, size_t throws)
{
    size_t named = MIN(count, TYPES_TO_NAME), width = 0;
    for (size_t i = 0; i < named; i++)
        width = MAX(width, strlen(number_grouped((double)groups[i].count, 0).text));
    for (size_t i = 0; i < named; i++)
        if (!summary_has_said(summary, groups[i].common.type))
            add_exception_line(summary, &groups[i], (int)width);
    if (count <= named)
        return;
    struct digest_line *line =
        digest_add(summary->digest, "and %zu more type%s; %s in all", count - named,
                   plural((double)(count - named)), number_grouped((double)throws, 0).text);
    line->spare = SPARE_CONTEXT;
    line->target.view = "exceptions";
}

/* The runtime writes its events out ten times a second, and a crash does not wait for that. */
static bool may_lack_its_end(const struct document *document)
{
    return document->events && !document->events->format->is_system_wide &&
           warnings_count(&document->trace.warnings, WARNING_DAMAGE);
}

static bool add_exceptions(struct summary *summary, struct error *error)
{
    struct digest *digest = summary->digest;
    struct options options = summary_scope(summary);
    struct exception_list list = { 0 };
    bool done =
        exceptions_select(summary->document, &options.query, &list, summary->progress, error);

    struct exception_group *groups;
    size_t count = exceptions_group(&list, false, &digest->arena, &groups);
    json_out_open(&digest->json, "exceptions", '[');
    for (size_t i = 0; i < count; i++)
        add_exception_json(&digest->json, &groups[i]);
    json_out_close(&digest->json, ']');

    digest_section(digest, "Exceptions");
    add_exception_lines(summary, groups, count, list.rows.count);
    if (count > (size_t)summary_has_said(summary, "exceptions"))
        summary_suggest(summary, "exceptions", (const char *const[]){ "--count", NULL });
    if (!(count > 0 && groups[0].unhandled) && may_lack_its_end(summary->document))
        digest_add(digest, "a fatal one may be missing: see what the program printed last");
    exception_list_free(&list);
    return done;
}

/* Without stacks to rank, what a trace has to show are its operations and its collections. */
static bool has_no_stacks(const struct summary *summary)
{
    const struct recording *recording = summary->document->recording;

    return recording && !recording->stats.has_visible_stacks;
}

static void add_operations_line(struct summary *summary, const struct operation_rows *rows)
{
    const struct operation_row *first = rows->list.items;

    digest_section(summary->digest, "Operations");
    struct digest_line *line =
        digest_add(summary->digest, "%s; most time in %s (%s ms in %s)",
                   number_grouped((double)rows->instances.count, 0).text, first->group->name,
                   number_short(first->sum_ms).text, number_grouped(first->count, 0).text);
    line->is_prose = true;
    line->spare = SPARE_CONTEXT;
    line->target.view = "operations";
    summary_suggest_table(summary, "operations");
}

static bool has_requests(const struct recording *recording)
{
    return operations_have_role(recording_collected(recording, &operations_collector)->state,
                                OPERATION_REQUEST);
}

static bool add_operations(struct summary *summary, struct error *error)
{
    const struct recording *recording = summary->document->recording;
    struct options options = summary_scope(summary);
    struct operation_rows rows;
    struct warnings told_elsewhere = { 0 };

    if (!recording || !operations_occur(recording))
        return true;
    if (!has_no_stacks(summary)) {
        if (has_requests(recording) && !summary_has_alarm(summary))
            summary_suggest_table(summary, "operations");
        return true;
    }
    bool ok = query_operations(summary->document, &options.query, &rows, &told_elsewhere,
                               summary->progress, error);
    if (ok && rows.list.count > 0)
        add_operations_line(summary, &rows);
    operation_rows_free(&rows);
    warnings_free(&told_elsewhere);
    return ok;
}

/* Adds the figures to the JSON. Returns them as text, or NULL if their count is 0. */
static const char *add_figures(struct digest *digest, const char *key, const char *label,
                               const char *what, struct region_figures figures)
{
    json_out_open(&digest->json, key, '{');
    json_out_number(&digest->json, "count", (double)figures.count);
    json_out_number(&digest->json, "sum_ms", figures.sum_ms);
    json_out_number(&digest->json, "wall_ms", figures.wall_ms);
    json_out_close(&digest->json, '}');
    if (figures.count == 0)
        return NULL;
    return arena_format(
        &digest->arena, "%s %s ms in %s %s%s", label, number_short(figures.sum_ms).text,
        number_grouped((double)figures.count, 0).text, what, plural((double)figures.count));
}

static void add_runtime_line(struct summary *summary, struct runtime_totals totals,
                             struct jit_cost cost)
{
    struct digest *digest = summary->digest;
    const char *jit = add_figures(digest, "jit", "JIT", "compilation", totals.jit);
    const char *gc = add_figures(digest, "gc", "GC", "pause", totals.gc_pauses);

    jit = summary_has_said(summary, "jit") ? "" : jit;
    gc = summary_has_said(summary, "gc") ? "" : gc;
    if (!(jit && *jit) && !(gc && *gc))
        return;
    if (jit && *jit && cost.other_ms > cost.waited_ms)
        jit = arena_format(&digest->arena, "JIT %s ms, and %s in tiering and tracing",
                           number_short(cost.waited_ms).text, number_short(cost.other_ms).text);
    jit = jit ? jit : "no JIT seen";
    gc = gc ? gc : "no GC pause seen";
    digest_section(digest, "Runtime");
    struct digest_line *line = digest_add(digest, "%s%s%s", jit, *jit && *gc ? "; " : "", gc);
    line->spare = SPARE_FIGURE;
    line->target.view = *gc && totals.gc_pauses.count > 0 ? "gcs" : "regions";
    if (has_no_stacks(summary) && totals.gc_pauses.count > 0)
        summary_suggest_table(summary, "gcs");
}

static bool add_runtime(struct summary *summary, struct error *error)
{
    struct digest *digest = summary->digest;
    if (!summary->document->events) {
        json_out_text(&digest->json, "jit", NULL);
        json_out_text(&digest->json, "gc", NULL);
        return true;
    }

    struct query query = summary->options->query;
    query.selection.start_ms = summary->findings.scope.start_ms;
    query.selection.end_ms = summary->findings.scope.end_ms;
    struct regions *regions =
        query_runtime_regions(summary->document, &query, summary->progress, error);
    struct jit_cost cost;
    bool ok = regions && jit_cost_of(summary->document, regions, &cost, summary->progress, error);
    if (ok)
        add_runtime_line(summary, regions_runtime_totals(regions), cost);
    regions_free(regions);
    return ok;
}

bool summary_add_figures(struct summary *summary, struct error *error)
{
    add_processes(summary);
    add_hot_path(summary);
    add_hottest(summary);
    return add_waits_section(summary, error) && add_exceptions(summary, error) &&
           add_operations(summary, error) && add_runtime(summary, error);
}
