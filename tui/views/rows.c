#include "tui/views/rows.h"

#include "base/text.h"

#include <math.h>

int rows_weight_width(const struct scene *scene, const char *title)
{
    return (int)MAX(strlen(scene_weight(scene, scene_extent(scene, 0)).text), strlen(title));
}

int rows_change_width(const struct scene *scene)
{
    return (int)MAX(strlen(scene_change(scene, scene_extent(scene, 0)).text), strlen("Change"));
}

const char *rows_total_title(const struct scene *scene)
{
    return strlen(scene->result->unit) <= strlen("samples") ? scene->result->unit : "Total";
}

void rows_put_percent(struct line *line, const struct scene *scene, double weight)
{
    line_figure(line, STYLE_PLAIN, PERCENT_WIDTH,
                weight == 0 || isnan(weight) ? "" : scene_percent(scene, weight).text);
}

void rows_put_weight(struct line *line, const struct scene *scene, int width, double weight)
{
    bool is_blank = weight == 0 || isnan(weight);
    line_figure(line, STYLE_PLAIN, width, is_blank ? "" : scene_weight(scene, weight).text);
}

void rows_put_elapsed(struct line *line, double ms)
{
    line_figure(line, STYLE_PLAIN, ELAPSED_WIDTH,
                isnan(ms) ? "" : number_grouped(ms, ms < 10000 ? 3 : 0).text);
}

enum style rows_change_style(const struct scene *scene, double change)
{
    if (!(fabs(change) > 0.01 * scene_extent(scene, 0)))
        return STYLE_FAINT;
    return change > 0 ? STYLE_BAD : STYLE_GOOD;
}

void rows_put_comparison_titles(struct line *line, const struct scene *scene)
{
    if (!scene->baseline.total)
        return;
    line_figure(line, STYLE_FAINT, rows_weight_width(scene, "Before"), "Before");
    line_figure(line, STYLE_FAINT, rows_change_width(scene), "Change");
}

void rows_put_comparison(struct line *line, const struct scene *scene, double before, double after)
{
    rows_put_weight(line, scene, rows_weight_width(scene, "Before"), before);
    line_figure(line, rows_change_style(scene, after - before), rows_change_width(scene),
                scene_change(scene, after - before).text);
}

enum style rows_box_style(const struct frame *frame)
{
    if (frame->kind != FRAME_CODE && frame->kind != FRAME_NATIVE && frame->kind != FRAME_GROUP)
        return STYLE_BOX_NEUTRAL;
    const char *owner = *frame->module ? frame->module : *frame->type ? frame->type : frame->name;
    return (enum style)(STYLE_BOX_MODULE + bytes_hash(bytes_of_text(owner)) % MODULE_STYLES);
}

enum style rows_frame_style(const struct frame *frame)
{
    switch (frame->kind) {
    case FRAME_PROCESS:
    case FRAME_THREAD:
        return STYLE_STRONG;
    case FRAME_CODE:
    case FRAME_NATIVE:
        return STYLE_PLAIN;
    default:
        return STYLE_ACCENT;
    }
}

static void put_label_part(struct line *line, enum style style, const struct call_label *label,
                           size_t start, size_t end)
{
    line_put_part(line, style, bytes_of(label->text.data + start, end - start));
}

/* The text between two offsets, with the values that the filters asked for standing out. */
static void put_values(struct line *line, const struct call_label *label, size_t start, size_t end)
{
    for (size_t i = 0; i < label->matches.count; i++) {
        struct label_span match = label->matches.items[i];
        if (match.start < start || match.end > end)
            continue;
        /* What comes before a match gives way to it. */
        struct line before = *line;
        before.end -= (int)MIN(match.end - match.start + 1, (size_t)MAX(line_room(line) - 2, 0));
        put_label_part(&before, STYLE_FAINT, label, start, match.start);
        line->column = before.column;
        put_label_part(line, STYLE_MATCH, label, match.start, match.end);
        start = match.end;
    }
    put_label_part(line, STYLE_FAINT, label, start, end);
}

static void put_call(struct line *line, const struct view_context *context, uint32_t node,
                     enum style style)
{
    const struct display *display = context->display;
    struct call_label *label = &context->scene->label;
    label->ascii = context->look->ascii;
    label->without_namespace = display->exclude_namespace || context->display->names == NAME_SHORT;
    label->with_module = display->include_module || context->display->names >= NAME_MODULE;
    label->with_sequence = display->include_sequence || context->display->names == NAME_FULL;
    call_label_set(label, context->scene->tree->call[node]);

    /* The result comes first. It takes what the rest leaves, or a quarter if the name allows. */
    int room = line_room(line);
    int own_width = (int)MIN(label->name.end - label->name.start, INT16_MAX);
    int rest_width = (int)MIN(label->text.size - label->name.start, INT16_MAX);
    struct line result = *line;
    result.end = line->column + MIN(room - own_width, MAX(room / 4, room - rest_width)) - 1;
    if (label->name.start > 0 && line_room(&result) > 1) {
        put_values(&result, label, 0, label->name.start - 1);
        line->column = result.column;
        line_put(line, STYLE_FAINT, " ");
    }
    if (own_width < room) {
        put_label_part(line, style, label, label->name.start, label->name.end);
        put_values(line, label, label->name.end, label->text.size);
    } else {
        struct frame frame = scene_frame(context->scene, node);
        line_name(line, style, &frame, context->display->names);
    }
}

void rows_put_node(struct line *line, const struct view_context *context, uint32_t node)
{
    const struct scene *scene = context->scene;
    struct frame frame = scene_frame(scene, node);
    bool is_gone = scene->baseline.total && scene->tree->total[node] == 0;
    enum style style = is_gone ? STYLE_FAINT : rows_frame_style(&frame);
    if (search_hits_node(context->search, node) ||
        (scene->has_matches && (scene->tree->flags[node] & NODE_MATCH)))
        style = STYLE_MATCH;
    if (scene_is_calls(scene) && frame.kind != FRAME_THREAD)
        put_call(line, context, node, style);
    else
        line_name(line, style, &frame, context->display->names);
}

void rows_describe_cursor(const struct view_context *context, void *state, struct line *line)
{
    (void)state;
    if (context->cursor->node == 0)
        return;
    struct frame frame = scene_frame(context->scene, context->cursor->node);
    bool fits = name_width(line->look, &frame, NAME_FULL, false) <= line_room(line);
    line_name(line, STYLE_ACCENT, &frame, fits ? NAME_FULL : NAME_MODULE);
}

void rows_add_cursor_times(const struct view_context *context, void *state, struct strip *strip)
{
    (void)state;
    if (context->cursor->node)
        times_add_subtree(&context->scene->times, context->cursor->node, strip);
}

void rows_add_name_times(const struct view_context *context, void *state, struct strip *strip)
{
    (void)state;
    const struct scene *scene = context->scene;
    if (context->cursor->node == 0 || !scene->tree->times)
        return;
    uint64_t name_hash = scene_name_hash(scene, context->cursor->node);
    for (uint32_t node = 1; node < scene->tree->count;) {
        if (scene_name_hash(scene, node) != name_hash) {
            node++;
            continue;
        }
        times_add_subtree(&scene->times, node, strip);
        node = scene->tree->end[node];
    }
}

void rows_explain_wait(const struct view_context *context, struct area area, const char *doing)
{
    struct line line = line_from(context->look, &area);
    line_format(&line, STYLE_FAINT, " %s%s", doing, context->look->glyphs->more);
}

/* What may help where no filter is to blame. */
static const char *way_to_more(const struct view_context *context)
{
    const struct scene *scene = context->scene;
    if (!context->shows_frames)
        return " The trace holds none. Press 1 for the tree.";
    if (scene->result->idle_hidden > 0)
        return " I shows idle time.";
    return scene->has_events || scene->source_count > 1 ? " s picks another source."
                                                        : " The file holds none.";
}

void rows_explain_causes(const struct view_context *context, struct area area,
                         const struct warnings *causes)
{
    /* The last ones are the query's own, and so the most to the point. */
    for (size_t i = causes->list.count; i-- > 0;)
        area_explain(context->look, &area, causes->list.items[i].message);
}

void rows_explain_nothing(const struct view_context *context, struct area area, const char *things,
                          bool is_filtered, const struct warnings *causes)
{
    struct buffer text = { 0 };
    if (is_filtered)
        buffer_format(&text, "No %s pass the filters.", things);
    else
        buffer_format(&text, "There are no %s here.", things);
    if (context->is_prompting)
        buffer_add_text(&text, " Esc goes back.");
    else if (context->can_undo && (is_filtered || context->shows_frames))
        buffer_add_text(&text, " Backspace undoes the last change.");
    if (is_filtered && !context->is_prompting)
        buffer_add_text(&text, " f edits the filters, and F clears them.");
    else if (!is_filtered)
        buffer_add_text(&text, way_to_more(context));
    area_explain(context->look, &area, buffer_text(&text));
    buffer_free(&text);
    rows_explain_causes(context, area, causes);
}

bool rows_explain_empty_scene(const struct view_context *context, struct area area)
{
    const struct scene *scene = context->scene;
    if (scene->tree->count > 1)
        return false;

    rows_explain_nothing(context, area, scene->result->calls ? "calls" : "stacks",
                         context->is_filtered, &scene->warnings);

    return true;
}
