/* The sections of a summary that say what is hot. */
#include "report/summary_sections.h"

#include "base/number.h"
#include "base/text.h"
#include "query/hot_path.h"
#include "query/top.h"
#include "report/stack_rows.h"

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

/* How many of the innermost frames there is room for. */
static size_t frames_to_name(struct summary *summary, const uint32_t *path, size_t count)
{
    const struct tree *tree = &summary->result->tree;
    size_t named = 0;
    for (size_t size = 0; named < MIN(count, FRAMES_OF_THE_PATH); named++) {
        struct frame frame = frames_get(&tree->frames, tree->frame[path[named]]);
        size += strlen(summary_name(summary, &frame)) + strlen(" > ");
        if (size > ROOM_FOR_THE_PATH && named >= 2)
            break;
    }
    return named;
}

void summary_add_hot_path(struct summary *summary)
{
    const struct tree *tree = &summary->result->tree;
    struct digest *digest = summary->digest;
    ARRAY(uint32_t) path = { 0 }; /* innermost first */
    for (uint32_t node = hot_path_end(tree, 0); node != 0; node = tree->parent[node])
        ARRAY_PUSH(path, node);

    struct buffer text = { 0 };
    size_t named = frames_to_name(summary, path.items, path.count);
    if (path.count > named)
        buffer_add_text(&text, summary->ascii ? "..." : "…");
    json_out_open(&digest->json, "hot_path", '[');
    for (size_t i = path.count; i-- > 0;) {
        struct frame frame = frames_get(&tree->frames, tree->frame[path.items[i]]);
        json_out_open(&digest->json, NULL, '{');
        json_out_text(&digest->json, "name", frame.name);
        json_out_number(&digest->json, "total", tree->total[path.items[i]]);
        json_out_close(&digest->json, '}');
        if (i < named)
            buffer_format(&text, "%s%s", text.size ? " > " : "", summary_name(summary, &frame));
    }
    json_out_close(&digest->json, ']');

    digest_section(digest, "Hot path");
    /* A path that reaches no frame says nothing about what is hot. */
    if (path.count && !tree_is_owner(tree, path.items[0])) {
        struct digest_line *line = digest_add(digest, "%s (%.0f%%)", buffer_text(&text),
                                              percent_of(tree, tree->total[path.items[0]]));
        line->is_prose = true;
        line->target = summary_target(summary, "tree", tree_name(tree, path.items[0]), NULL, NULL);
    }
    buffer_free(&text);
    ARRAY_FREE(path);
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
        summary->query->format == OUTPUT_MARKDOWN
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
        if (frame.kind == FRAME_MARKER || text_ends_with(frame.name, "!?"))
            continue;

        struct buffer name = { 0 };
        name_add(&name, &frame, summary->query->names);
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
    size_t count = 0, width = 0;
    for (size_t i = 0; i < top.rows.count && count < METHODS_TO_NAME; i++) {
        const struct top_row *row = &top.rows.items[i];
        if (row->self > 0 && row->node != 0 && !tree_is_owner(tree, row->node)) {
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
