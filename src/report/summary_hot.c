/* The sections of a summary that say what is hot. */
#include "report/summary_sections.h"

#include "base/number.h"
#include "base/text.h"
#include "query/hot_path.h"
#include "query/top.h"
#include "tables/stack_rows.h"

enum { PROCESSES_TO_NAME = 3, FRAMES_OF_THE_PATH = 4, METHODS_TO_NAME = 4 };
enum { ROOM_FOR_THE_PATH = 110 }; /* two lines, as they wrap */

static double percent_of(const struct tree *tree, double weight)
{
    return tree->total[0] != 0 ? 100 * weight / tree->total[0] : 0;
}

void summary_add_processes(struct summary *summary)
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
        line->target.view = "tree";
    }
}

static const char *step_name(struct summary *summary, const struct hot_path *path, size_t index)
{
    const struct tree *tree = &summary->result->tree;
    struct frame frame = frames_get(&tree->frames, tree->frame[path->steps.items[index].node]);
    return summary_name(summary, &frame);
}

/* The first of the innermost steps that there is room for, beside `taken` other frames. */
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
    line->target = summary_target(summary, "tree", tree_name(tree, end.node), NULL, NULL);
    buffer_free(&text);
}

static void add_idle_line(struct summary *summary)
{
    const char *text = "the process was idle: its threads did little but wait for work";
    digest_section(summary->digest, "Idle");
    digest_add(summary->digest, "%s", text)->is_prose = true;
    /* Only the .NET runtime's own sampler leaves time of unknown kind. */
    if (summary->result->tree.unknown)
        digest_add(summary->digest,
                   "a request that awaits holds no thread; --source activities shows awaits, if "
                   "TplEventSource was recorded")
            ->is_prose = true;
    if (summary->options->display.format == OUTPUT_JSON)
        warn(&summary->digest->warnings, WARNING_NOTE, "%s", text);
}

void summary_add_hot_path(struct summary *summary)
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
    /* A path that reaches no frame says nothing about what is hot. */
    if (path.steps.count && !tree_is_owner(tree, ARRAY_LAST(path.steps).node))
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
    line->spare = spare;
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

void summary_add_hottest(struct summary *summary)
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

    suggest_callers(summary, chosen, count);
    top_free(&top);
}
