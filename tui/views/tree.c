/* The Tree view: the call tree, folded, and slid sideways so that any depth stays readable. */
#include "query/cpu_share.h"
#include "tui/app/app.h"
#include "tui/views/rows.h"

#include <math.h>

/* Upright lines further out than this say little, and each adds to what a move sends. */
enum { MOST_GUIDES = 14 };

enum {
    ROOM_PER_WIDE_LEVEL = 12,
    MARKER_WIDTH = 2,
    VALUES_WIDTH = 12, /* enough to see what a call was given */
    AMPLE_NAME = 40,
    FEWEST_LEVELS = 4, /* no name is given the room of these */
    CONTEXT_LEVELS = 2, /* that stay in sight to the left of the cursor */
};

/*
 * This says how the rows are indented. A slide sideways redraws every row, so it is put off: deeper
 * levels take half the room, and the view slides only when a name would not fit or the cursor has
 * come to the left edge.
 */
struct slide {
    size_t levels; /* of indentation that are off the left edge */
    size_t wide_levels; /* so many of the rest take two columns each, and the others one */
    size_t most_shown; /* a row that is deeper still is not indented further */
    bool has_stepped; /* the cursor came from the next row, and may well go on that way */
};

struct tree_state {
    struct list list;
    uint32_t place; /* that the list's cursor was last on */
    struct slide slide;
};

/* What the rows of one screen share. A width of 0 leaves its column out. */
struct drawing {
    const struct view_context *context;
    const struct scene *scene;
    struct slide slide;
    int total_width, self_width, cpu_width, elapsed_width;
};

static void update_tree(const struct view_context *context, void *data)
{
    struct tree_state *state = data;
    uint32_t node = context->cursor->node, place = places_of_node(&context->cursor->places, node);

    /* A cursor that was high only for want of rows above it need not stay so. */
    bool was_cramped = state->list.shows_first && !context->has_opened_calls;
    list_set_foldout(&state->list, &context->scene->foldout);
    if (context->cursor->stays_in_pool)
        list_place(&state->list, foldout_row_showing(&context->scene->foldout, node), true);
    else if (node != 0)
        list_place(&state->list, node,
                   place == state->place && (!was_cramped || state->list.offset > LINES / 2));
    state->place = place;
    state->slide.has_stepped = false;
}

static void note_move(const struct view_context *context, void *data)
{
    struct tree_state *state = data;
    if (list_is_empty(&state->list))
        return;
    cursor_set(context->cursor, row_node(state->list.cursor));
    state->place = context->cursor->anchor.place;
}

static bool is_on_pool(const struct tree_state *state)
{
    return !list_is_empty(&state->list) && foldout_pool(state->list.foldout, state->list.cursor);
}

static struct list *tree_list(const struct view_context *context, void *data)
{
    (void)context;
    return &((struct tree_state *)data)->list;
}

static bool has_unloaded_callees(const struct tree *tree, uint32_t node)
{
    return tree->call && (tree->flags[node] & NODE_HAS_MORE);
}

/* Opening a call whose callees the filters left out asks for them. */
static bool load_callees(struct app *app, enum action action)
{
    struct scene *scene = app->scene;
    uint32_t node = app->cursor.node;
    if (node == 0 || !has_unloaded_callees(scene->tree, node) || app->scene_key != app->key)
        return false;
    bool is_open_match =
        (scene->tree->flags[node] & NODE_MATCH) && foldout_is_open(&scene->foldout, node);
    if (tree_has_children(scene->tree, node) && action != ACTION_EXPAND &&
        !(action == ACTION_RIGHT && is_open_match))
        return false;
    for (size_t i = 0; i < app->opened_calls.count; i++)
        if (app->opened_calls.items[i] == scene_identity(scene, node))
            return false;
    cursor_set(&app->cursor, node);
    foldout_fold(&scene->foldout, node, action == ACTION_EXPAND ? FOLD_OPEN_ALL : FOLD_OPEN);
    ARRAY_PUSH(app->opened_calls, scene_identity(scene, node));
    app->scene_key = NULL;
    return true;
}

static bool act_in_tree(struct app *app, void *data, enum action action)
{
    struct tree_state *state = data;
    state->slide.has_stepped = action == ACTION_DOWN || action == ACTION_UP;
    switch (action) {
    case ACTION_RIGHT:
    case ACTION_TOGGLE:
    case ACTION_ENTER:
    case ACTION_EXPAND:
        return load_callees(app, action);
    case ACTION_THROUGH:
    case ACTION_DROP:
    case ACTION_FOLD_FRAME:
    case ACTION_ZOOM:
    case ACTION_DETAILS:
    case ACTION_SEARCH_FRAME:
    case ACTION_SYMBOLS:
    case ACTION_COPY_STACK:
        if (is_on_pool(data))
            app_say(app, STYLE_HOT, "This row stands for several frames: open it first.");
        return is_on_pool(data);
    default:
        return false;
    }
}

static struct drawing plan_columns(const struct view_context *context)
{
    const struct scene *scene = context->scene;
    bool is_narrow = COLS < NARROW_SCREEN;
    return (struct drawing){
        .context = context,
        .scene = scene,
        .total_width = is_narrow && !scene_is_calls(scene)
                           ? 0
                           : rows_weight_width(scene, rows_total_title(scene)),
        .self_width =
            scene_is_calls(scene) || context->shape->invert ? 0 : rows_weight_width(scene, "Self"),
        .cpu_width = scene->tree->cpu && !is_narrow ? (int)strlen("CPU%") : 0,
        .elapsed_width = scene->tree->elapsed_ms ? ELAPSED_WIDTH : 0,
    };
}

static void draw_titles(const struct drawing *drawing, struct line *line)
{
    const struct scene *scene = drawing->scene;
    line_put(line, STYLE_PLAIN, " ");
    if (!scene_is_calls(scene))
        line_figure(line, STYLE_FAINT, PERCENT_WIDTH, "Total%");
    if (drawing->total_width)
        line_figure(line, STYLE_FAINT, drawing->total_width, rows_total_title(scene));
    if (scene->baseline.total)
        line_figure(line, STYLE_FAINT, rows_change_width(scene), "Change");
    if (drawing->self_width)
        line_figure(line, STYLE_FAINT, drawing->self_width, "Self");
    if (drawing->cpu_width)
        line_figure(line, STYLE_FAINT, drawing->cpu_width, "CPU%");
    if (drawing->elapsed_width)
        line_figure(line, STYLE_FAINT, drawing->elapsed_width, "ms");
    line_put(line, STYLE_FAINT,
             drawing->context->shape->invert ? " Name, then its callers" : " Name");
}

static void put_figures(const struct drawing *drawing, struct line *line, uint32_t node,
                        const struct pool *pool)
{
    const struct scene *scene = drawing->scene;
    const struct tree *tree = scene->tree;
    double total = pool ? pool->total : tree->total[node];
    if (!scene_is_calls(scene))
        rows_put_percent(line, scene, total);
    if (drawing->total_width)
        rows_put_weight(line, scene, drawing->total_width, total);
    if (scene->baseline.total)
        rows_put_change(line, scene, pool ? NAN : total - scene->baseline.total[node]);
    if (drawing->self_width)
        line_figure(line, scene_share(scene, tree->self[node]) >= 0.05 ? STYLE_HOT : STYLE_PLAIN,
                    drawing->self_width,
                    pool || tree->self[node] == 0 ? ""
                                                  : scene_weight(scene, tree->self[node]).text);
    if (drawing->cpu_width)
        line_figure(line, STYLE_PLAIN, drawing->cpu_width,
                    pool ? "" : cpu_share_percent(cpu_share_of_node(tree, node), 0).text);
    if (drawing->elapsed_width)
        rows_put_elapsed(line, tree->elapsed_ms[node]);
}

/* Draws a line for each fork above the node, and tells whether the node is one of a fork itself. */
static bool put_guides(const struct drawing *drawing, struct line *line, uint32_t node,
                       bool is_pool)
{
    const struct glyphs *glyphs = line->look->glyphs;
    struct foldout *foldout = &drawing->context->scene->foldout;
    foldout_trace(foldout, node);
    size_t slid = drawing->slide.levels, most = slid + drawing->slide.most_shown;
    size_t levels = foldout->forks.count, guides_end = MIN(levels, most);
    bool is_fork = levels > slid && ARRAY_LAST(foldout->forks) == node;
    bool is_off_left = levels > 0 && levels <= slid;

    line_put(line, is_off_left ? STYLE_FAINT : STYLE_PLAIN, is_off_left ? glyphs->off_left : " ");
    /* Where they can be long they stay out of the cursor's bar, and so need not be sent again. */
    bool is_selected = line->is_selected;
    line->is_selected &= COLS < WIDE_SCREEN;
    for (size_t level = slid; level < MIN(levels - is_fork, most); level++) {
        bool goes_on = level + MOST_GUIDES >= guides_end &&
                       foldout_has_next_sibling(foldout, foldout->forks.items[level]);
        line_format(line, STYLE_FAINT, "%s%s", goes_on ? glyphs->upright : " ",
                    level - slid < drawing->slide.wide_levels ? " " : "");
    }
    line->is_selected = is_selected;
    if (levels > most)
        line_put(line, STYLE_FAINT, glyphs->off_right);
    else if (is_fork)
        line_put(line, STYLE_FAINT,
                 foldout_has_next_sibling(foldout, node) && !is_pool ? glyphs->tee
                                                                     : glyphs->corner);
    return is_fork;
}

/* What uniqueness did to the node; it keeps its room however long the name is. */
static void add_remarks(struct buffer *out, const struct tree *tree, uint32_t node,
                        const struct glyphs *glyphs)
{
    if (tree->merged && tree->merged[node] > 1)
        buffer_format(out, " %s%s", glyphs->times, number_grouped(tree->merged[node], 0).text);
    if (tree->flags[node] & NODE_ADOPTED)
        buffer_add_text(out, " (adopted)");
    if (tree->flags[node] & NODE_LOST_CHILDREN)
        buffer_format(out, " +%s", glyphs->more);
}

static void draw_row(void *data, struct line *line, uint64_t row)
{
    const struct drawing *drawing = data;
    const struct glyphs *glyphs = line->look->glyphs;
    const struct tree *tree = drawing->scene->tree;
    const struct pool *pool = foldout_pool(&drawing->scene->foldout, row);
    uint32_t node = row_node(row);

    put_figures(drawing, line, node, pool);
    const char *marker = put_guides(drawing, line, node, pool) ? glyphs->level : glyphs->lone_leaf;
    if (tree_has_children(tree, node) && foldout_is_open(&drawing->scene->foldout, node) && !pool)
        marker = glyphs->open;
    else if (pool || tree_has_children(tree, node) || has_unloaded_callees(tree, node))
        marker = glyphs->closed;
    line_format(line, STYLE_FAINT, "%s ", marker);
    if (pool) {
        line_format(line, STYLE_FAINT, "%s %s more", glyphs->more,
                    number_grouped(pool->count, 0).text);
        return;
    }
    struct buffer remarks = { 0 };
    add_remarks(&remarks, tree, node, glyphs);
    struct line name = *line;
    name.end -= shown_width(line->look, buffer_text(&remarks));
    rows_put_node(&name, drawing->context, node);
    line->column = name.column;
    line_put(line, STYLE_ACCENT, buffer_text(&remarks));
    buffer_free(&remarks);
}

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

/* The line above the tree names its heaviest methods. */
enum { MOST_NAMED = 3, SHORTEST_NAME = 10 };

struct hot_name {
    struct frame frame;
    struct number_text percent;
    int width;
};

static int find_hottest(const struct scene *scene, const struct look *look, struct hot_name *names)
{
    int count = 0;
    for (size_t i = 0; i < scene->result->top.rows.count && count < MOST_NAMED; i++) {
        const struct top_row *row = &scene->result->top.rows.items[i];
        struct frame frame = frames_get(&scene->tree->frames, row->frame);
        double percent = 100 * scene_share(scene, row->self);
        if (row->self <= 0)
            break;
        if (!top_row_is_hot(scene->tree, row))
            continue;
        names[count++] = (struct hot_name){ frame, number_grouped(percent, percent < 1),
                                            name_width(look, &frame, NAME_SHORT, false) };
    }
    return count;
}

static int width_of_all(const struct hot_name *names, int count)
{
    int width = 0;
    for (int i = 0; i < count; i++)
        width += names[i].width + (int)strlen(names[i].percent.text) + (int)strlen("  %");
    return width;
}

/* The lesser names lose their types, then their ends, and then go; the first is cut last. */
static int fit(struct hot_name *names, int count, const struct line *line)
{
    int room = line_room(line);
    for (int i = count - 1; i > 0 && width_of_all(names, count) > room; i--)
        names[i].width = name_width(line->look, &names[i].frame, NAME_SHORT, true);
    while (count > 1 && width_of_all(names, count) > room) {
        struct hot_name *longer = &names[names[1].width > names[count - 1].width ? 1 : count - 1];
        if (longer->width <= SHORTEST_NAME)
            return count - 1;
        longer->width--;
    }
    names[0].width -= MAX(width_of_all(names, count) - room, 0);
    return count;
}

/* The tree `is_thinned` when uniqueness has left out frames, and their weight with them. */
static void hottest_draw(const struct scene *scene, bool is_thinned, struct line *line)
{
    struct hot_name whole[MOST_NAMED] = { 0 }, names[MOST_NAMED] = { 0 };
    if (scene->result->is_idle) {
        line_put(line, STYLE_HOT, " The process was idle:");
        line_put(line, STYLE_PLAIN, " its threads did little but wait for work.");
        return;
    }
    int count = find_hottest(scene, line->look, whole);
    if (count > 0)
        line_put(line, STYLE_FAINT, is_thinned ? " hottest kept:" : " hottest:");
    for (int tried = count + 1; count < tried;) {
        tried = count;
        memcpy(names, whole, sizeof names);
        count = fit(names, count, line);
    }
    bool is_roomy = width_of_all(names, count) + count - 1 <= line_room(line);
    for (int i = 0; i < count; i++) {
        line_put(line, STYLE_PLAIN, i && is_roomy ? "  " : " ");
        struct line name = line_field(line, names[i].width);
        line_method(&name, STYLE_HOT, &names[i].frame, NAME_SHORT);
        line_format(line, STYLE_PLAIN, "%s%%", names[i].percent.text);
    }
}

static void draw_tree(const struct view_context *context, void *data, struct area area)
{
    struct tree_state *state = data;
    if (rows_explain_empty_scene(context, area))
        return;
    struct drawing drawing = plan_columns(context);
    struct line line;
    if (!scene_is_calls(context->scene) && !context->shape->invert && area.height > 4) {
        line = line_from(context->look, &area);
        enum uniqueness unique = context->shape->unique;
        hottest_draw(context->scene, unique != UNIQUE_OFF && unique != UNIQUE_SIBLING, &line);
    }
    line = line_from(context->look, &area);
    draw_titles(&drawing, &line);
    slide_to_cursor(&state->slide, context, &state->list, line_room(&line) + (int)strlen("Name"),
                    area.height);
    drawing.slide = state->slide;
    if (state->slide.levels > 0)
        line_format(&line, STYLE_FAINT, "  %s %zu level%s", context->look->glyphs->off_left,
                    state->slide.levels, plural((double)state->slide.levels));
    list_draw(&state->list, context->look, area, draw_row, &drawing);
}

static void describe_row(const struct view_context *context, void *data, struct line *line)
{
    if (is_on_pool(data))
        line_put(line, STYLE_FAINT, "Frames too small for rows of their own; Enter shows them.");
    else
        rows_describe_cursor(context, data, line);
}

static void add_row_times(const struct view_context *context, void *data, struct strip *strip)
{
    const struct tree *tree = context->scene->tree;
    uint32_t node = context->cursor->node;
    if (!is_on_pool(data))
        rows_add_cursor_times(context, data, strip);
    else
        for (uint32_t end = tree->end[tree->parent[node]]; node < end; node = tree->end[node])
            times_add_subtree(&context->scene->times, node, strip);
}

const struct view tree_view = {
    .name = "tree",
    .hints = "H hot path  f filter  / search  z zoom  a code  d details  u unique  s source  i invert  "
             "p process  t time  x drop  Backspace undo",
    .shows_frames = true,
    .state_size = sizeof(struct tree_state),
    .update = update_tree,
    .draw = draw_tree,
    .describe = describe_row,
    .add_times = add_row_times,
    .act = act_in_tree,
    .list = tree_list,
    .moved = note_move,
    .find = search_find_node,
};
