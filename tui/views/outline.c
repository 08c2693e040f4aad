#include "tui/views/outline.h"

#include "tui/views/rows.h"

enum {
    ROOM_PER_WIDE_LEVEL = 12,
    MARKER_WIDTH = 2,
    VALUES_WIDTH = 12, /* enough to see what a call was given */
    AMPLE_NAME = 40,
    FEWEST_LEVELS = 4, /* no name is given the room of these */
    CONTEXT_LEVELS = 2, /* that stay in sight to the left of the cursor */
    JOINT_WIDTH = 3,
    MOST_CALLERS = 2, /* in the breadcrumb, which is sent again whenever the rows scroll */
    LESSER_SIBLING = 10, /* no guide leads to a frame that is so many times lighter */
};

static size_t level_of(struct foldout *foldout, uint64_t row)
{
    foldout_trace(foldout, row_node(row));
    return foldout->forks.count;
}

static size_t levels_beside(const struct slide *slide, int name_width, int room)
{
    int columns = room - name_width - MARKER_WIDTH;
    return (size_t)MAX(MAX(columns / 2, columns - (int)slide->wide_levels), FEWEST_LEVELS);
}

/* The least slide that gives the row's name its room, or its method alone. */
static size_t slide_for_row(const struct slide *slide, const struct view_context *context,
                            uint64_t row, int room, bool method_only)
{
    struct scene *scene = context->scene;
    struct frame frame = scene_frame(scene, row_node(row));
    int width = foldout_pool(&scene->foldout, row)
                    ? 0
                    : name_width(context->look, &frame, context->display->names, method_only);
    if (!method_only && scene_is_calls(scene) && scene->result->calls->values)
        width += VALUES_WIDTH;
    size_t level = level_of(&scene->foldout, row);
    return level - MIN(level, MIN(levels_beside(slide, width, room), slide->most_shown));
}

/* The same for all rows in sight that are no deeper than the cursor's callees. */
static size_t slide_for_screen(const struct slide *slide, const struct view_context *context,
                               struct list *list, int room, int height)
{
    size_t level = level_of(list->foldout, list->cursor), wanted = 0;
    uint64_t row = list_scroll(list, height);
    for (; row != NO_ROW && height-- > 0; row = foldout_next(list->foldout, row))
        if (level_of(list->foldout, row) <= level + 1)
            wanted = MAX(wanted, slide_for_row(slide, context, row, room, false));
    return wanted;
}

/* `room` is the columns for indentation and name together, `height` the rows of the list. */
static void slide_to_cursor(struct slide *slide, const struct view_context *context,
                            struct list *list, int room, int height)
{
    slide->wide_levels = (size_t)MAX(room / ROOM_PER_WIDE_LEVEL, 0);
    slide->most_shown = levels_beside(slide, MIN(room * 2 / 5, AMPLE_NAME), room);
    if (height <= 0)
        return;
    size_t level = level_of(list->foldout, list->cursor);
    bool is_off_left = slide->levels > 0 && level <= slide->levels;

    if (!slide->has_stepped) {
        size_t wanted = slide_for_screen(slide, context, list, room, height);
        if (wanted > slide->levels || wanted == 0 || level < slide->levels + CONTEXT_LEVELS)
            slide->levels = wanted;
    } else if (is_off_left) {
        slide->levels = slide_for_screen(slide, context, list, room, height);
    } else if (slide_for_row(slide, context, list->cursor, room, true) > slide->levels) {
        /* Half of the way, which spares the next steps in both directions. */
        size_t least = slide_for_row(slide, context, list->cursor, room, false);
        slide->levels = MAX(least, level - MIN(level, slide->most_shown / 2));
    }
}

struct tree_outline outline_plan(const struct view_context *context, struct list *list,
                                 struct slide *slide, int room, struct area area)
{
    slide_to_cursor(slide, context, list, room, area.height);
    struct tree_outline outline = { context, *slide, .cursor = row_node(list->cursor) };
    uint64_t row = area.height > 0 ? list_scroll(list, area.height) : list->cursor;
    outline.top = row_node(row);
    for (; row != NO_ROW && area.height-- > 0; row = foldout_next(list->foldout, row))
        outline.bottom = row_node(row);
    if (level_of(list->foldout, list->cursor) > 0)
        outline.cursor_fork = list->foldout->parent[ARRAY_LAST(list->foldout->forks)];
    return outline;
}

static void put_joint(struct line *line)
{
    line_format(line, STYLE_FAINT, " %s ", line->look->glyphs->then);
}

static int short_width(const struct tree_outline *outline, uint32_t node)
{
    struct frame frame = scene_frame(outline->context->scene, node);
    return name_width(outline->context->look, &frame, NAME_SHORT, false);
}

static void put_short_name(const struct tree_outline *outline, struct line *line, uint32_t node,
                           int width)
{
    struct frame frame = scene_frame(outline->context->scene, node);
    struct line name = *line;
    name.end = MIN(line->end, line->column + width);
    line_name(&name, frame_kind_is_owner(frame.kind) ? STYLE_STRONG : STYLE_FAINT, &frame,
              NAME_SHORT);
    line->column = name.column;
}

/* Continues a breadcrumb with as many of the last of these nodes as fit whole. */
static void put_last_names(const struct tree_outline *outline, struct line *line,
                           const uint32_t *nodes, size_t count, size_t most)
{
    int room = line_room(line);
    size_t first = count;
    while (first > 0 && count - first < most) {
        room -= JOINT_WIDTH + short_width(outline, nodes[first - 1]);
        if (room < (first > 1 ? JOINT_WIDTH + 1 : 0))
            break;
        first--;
    }
    if (first > 0 && line_room(line) > JOINT_WIDTH) {
        put_joint(line);
        line_put(line, STYLE_FAINT, line->look->glyphs->more);
    }
    for (; first < count; first++) {
        put_joint(line);
        put_short_name(outline, line, nodes[first], line_room(line));
    }
}

void outline_put_title(const struct tree_outline *outline, struct line *line)
{
    struct scene *scene = outline->context->scene;
    bool is_inverted = outline->context->shape->invert;
    foldout_trace(&scene->foldout, outline->cursor);
    const uint32_t *trail = scene->foldout.trail.items;
    size_t gone = scene->foldout.trail.count;
    while (gone > 0 && trail[gone - 1] >= outline->top)
        gone--;
    if (gone == 0) {
        line_put(line, STYLE_FAINT, is_inverted ? "Name, then its callers" : "Name");
        return;
    }
    if (is_inverted)
        line_put(line, STYLE_FAINT, "Callers of ");

    /* The root always stays, and the thread with it. Each is sure of half the room. */
    bool has_thread = gone > 1 && !is_inverted && tree_is_owner(scene->tree, trail[1]);
    int kept = has_thread ? JOINT_WIDTH + short_width(outline, trail[1]) : 0;
    put_short_name(outline, line, trail[0], line_room(line) - MIN(kept, line_room(line) / 2));
    if (has_thread) {
        put_joint(line);
        put_short_name(outline, line, trail[1], line_room(line));
    }
    put_last_names(outline, line, trail + 1 + has_thread, gone - 1 - has_thread, MOST_CALLERS);
}

/*
 * A line from a fork down to its next sibling helps when it joins the cursor to its siblings, or
 * two rows in sight that are worth comparing. All the others would make a deep tree a fence.
 */
static bool has_guide(const struct tree_outline *outline, uint32_t fork)
{
    const struct scene *scene = outline->context->scene;
    const struct tree *tree = scene->tree;
    uint32_t next = tree->end[fork];
    if (!foldout_has_next_sibling(&scene->foldout, fork))
        return false;
    return tree->parent[fork] == outline->cursor_fork ||
           (fork >= outline->top && next <= outline->bottom &&
            (scene_is_calls(scene) || tree->total[next] * LESSER_SIBLING >= tree->total[fork]));
}

bool outline_put_guides(const struct tree_outline *outline, struct line *line, uint64_t row)
{
    const struct glyphs *glyphs = line->look->glyphs;
    struct foldout *foldout = &outline->context->scene->foldout;
    uint32_t node = row_node(row);
    size_t slid = outline->slide.levels, most = slid + outline->slide.most_shown;
    size_t levels = level_of(foldout, row);
    bool is_fork = levels > slid && ARRAY_LAST(foldout->forks) == node;
    bool is_off_left = levels > 0 && levels <= slid;

    line_put(line, is_off_left ? STYLE_FAINT : STYLE_PLAIN, is_off_left ? glyphs->off_left : " ");
    for (size_t level = slid; level < MIN(levels - is_fork, most); level++) {
        bool is_drawn = has_guide(outline, foldout->forks.items[level]);
        line_put(line, is_drawn ? STYLE_FAINT : STYLE_PLAIN, is_drawn ? glyphs->upright : " ");
        if (level - slid < outline->slide.wide_levels)
            line_put(line, STYLE_PLAIN, " ");
    }
    bool goes_on = foldout_has_next_sibling(foldout, node) && !foldout_pool(foldout, row);
    if (levels > most)
        line_put(line, STYLE_FAINT, glyphs->off_right);
    else if (is_fork)
        line_put(line, STYLE_FAINT, goes_on ? glyphs->tee : glyphs->corner);
    return is_fork;
}

bool outline_put_run(const struct tree_outline *outline, struct line *line, uint64_t row)
{
    enum { MOST_NAMED = 8 };
    const struct run_of_nodes *run = foldout_run(&outline->context->scene->foldout, row);
    if (!run)
        return false;
    uint32_t nodes[MOST_NAMED + 1], count = MIN(run->last - run->first, MOST_NAMED + 1);
    for (uint32_t i = 0; i < count; i++)
        nodes[i] = run->last - count + 1 + i;
    put_short_name(outline, line, run->first, line_room(line));
    put_last_names(outline, line, nodes, count, MOST_NAMED);
    return true;
}
