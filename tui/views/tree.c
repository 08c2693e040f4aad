/* The Tree view: the call tree, folded, and slid sideways so that any depth stays readable. */
#include "query/cpu_share.h"
#include "tui/app/app.h"
#include "tui/views/hottest.h"
#include "tui/views/outline.h"
#include "tui/views/rows.h"

#include <math.h>

/* From this width on, a row has the room for its module and its time on the CPU. */
enum { ROOMY_SCREEN = 110, WIDEST_MODULE = 22, MEASURED_NAMES = 500 };

struct tree_state {
    struct list list;
    uint32_t place; /* that the list's cursor was last on */
    struct slide slide;
};

/* What the rows of one screen share. A width of 0 leaves its column out. */
struct drawing {
    const struct view_context *context;
    const struct scene *scene;
    struct tree_outline outline;
    int total_width, self_width, cpu_time_width, cpu_width, elapsed_width, module_width;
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

static bool is_on_run(const struct tree_state *state)
{
    return !list_is_empty(&state->list) && foldout_run(state->list.foldout, state->list.cursor);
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
    case ACTION_SOURCE:
    case ACTION_EDIT:
    case ACTION_NEXT_HEAVY_LINE:
    case ACTION_PREVIOUS_HEAVY_LINE:
    case ACTION_SHOW_IN_TIME:
        if (!is_on_pool(state) && !is_on_run(state))
            return false;
        app_say(app, STYLE_HOT, "This row stands for several frames: open it first.");
        return true;
    default:
        return false;
    }
}

/* Code without a name is called after its module already. */
static const char *module_of(const struct frame *frame)
{
    return frame->kind == FRAME_CODE && frame_has_module(frame) ? frame->module : "";
}

/* The width suits the modules of the heaviest names, and is 0 when they have none. */
static int plan_module_width(const struct scene *scene)
{
    size_t width = 0, count = MIN(frames_count(&scene->tree->frames), MEASURED_NAMES);
    for (size_t i = 0; i < count; i++) {
        bool is_ranked = i < scene->result->top.rows.count;
        if (is_ranked && scene_share(scene, scene->result->top.rows.items[i].total) < 0.005)
            continue;
        struct frame frame = frames_get(
            &scene->tree->frames, is_ranked ? scene->result->top.rows.items[i].frame : (uint32_t)i);
        width = MAX(width, strlen(module_of(&frame)));
    }
    return width ? (int)MIN(MAX(width, strlen("Module")), WIDEST_MODULE) : 0;
}

static struct drawing plan_columns(const struct view_context *context, int width)
{
    const struct scene *scene = context->scene;
    bool is_narrow = width < NARROW_SCREEN, is_roomy = width >= ROOMY_SCREEN;
    return (struct drawing){
        .context = context,
        .scene = scene,
        .total_width = is_narrow && !scene_is_calls(scene)
                           ? 0
                           : rows_weight_width(scene, rows_total_title(scene)),
        .self_width = scene_is_calls(scene) || context->shape->invert ||
                              (scene->baseline.total && COLS < WIDE_SCREEN)
                          ? 0
                          : rows_weight_width(scene, "Self"),
        .cpu_time_width = scene->tree->cpu && is_roomy ? rows_weight_width(scene, "CPU") : 0,
        .module_width =
            is_roomy && context->display->names < NAME_MODULE ? plan_module_width(scene) : 0,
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
    rows_put_comparison_titles(line, scene);
    if (drawing->self_width)
        line_figure(line, STYLE_FAINT, drawing->self_width, "Self");
    if (drawing->cpu_time_width)
        line_figure(line, STYLE_FAINT, drawing->cpu_time_width, "CPU");
    if (drawing->cpu_width)
        line_figure(line, STYLE_FAINT, drawing->cpu_width, "CPU%");
    if (drawing->elapsed_width)
        line_figure(line, STYLE_FAINT, drawing->elapsed_width, "ms");
    if (drawing->module_width)
        line_format(line, STYLE_FAINT, " %-*s", drawing->module_width, "Module");
}

static double weight_before(const struct scene *scene, uint32_t node, const struct pool *pool)
{
    double weight = 0;
    for (uint32_t left = pool ? pool->count : 1; left > 0; left--, node = scene->tree->end[node])
        weight += scene->baseline.total[node];
    return weight;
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
        rows_put_comparison(line, scene, weight_before(scene, node, pool), total);
    if (drawing->self_width)
        line_figure(
            line, scene_share(scene, tree_self(tree, node)) >= 0.05 ? STYLE_HOT : STYLE_PLAIN,
            drawing->self_width,
            pool || tree_self(tree, node) == 0 ? ""
                                               : scene_weight(scene, tree_self(tree, node)).text);
    if (drawing->cpu_time_width)
        rows_put_weight(line, scene, drawing->cpu_time_width,
                        pool ? 0 : cpu_share_time(cpu_share_of_node(tree, node)));
    if (drawing->cpu_width)
        line_figure(line, STYLE_PLAIN, drawing->cpu_width,
                    pool ? "" : cpu_share_percent(cpu_share_of_node(tree, node), 0).text);
    if (drawing->elapsed_width)
        rows_put_elapsed(line, tree->elapsed_ms[node]);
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

static void put_module(const struct drawing *drawing, struct line *line, uint32_t node,
                       bool is_pool)
{
    struct frame frame = scene_frame(drawing->scene, node);
    line_put(line, STYLE_PLAIN, " ");
    struct line field = line_field(line, drawing->module_width);
    line_put(&field, STYLE_FAINT, is_pool ? "" : module_of(&frame));
    line->column = field.end;
}

static void draw_row(void *data, struct line *line, uint64_t row)
{
    const struct drawing *drawing = data;
    const struct glyphs *glyphs = line->look->glyphs;
    const struct tree *tree = drawing->scene->tree;
    const struct pool *pool = foldout_pool(&drawing->scene->foldout, row);
    uint32_t node = row_node(row);

    put_figures(drawing, line, node, pool);
    if (drawing->module_width)
        put_module(drawing, line, node, pool);
    bool is_fork = outline_put_guides(&drawing->outline, line, row);
    const char *marker = is_fork ? glyphs->level : glyphs->lone_leaf;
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
    if (outline_put_run(&drawing->outline, line, row))
        return;
    struct buffer remarks = { 0 };
    add_remarks(&remarks, tree, node, glyphs);
    struct line name = *line;
    name.end -= shown_width(line->look, buffer_text(&remarks));
    rows_put_node(&name, drawing->context, node);
    line->column = name.column;
    line_put(line, STYLE_ACCENT, buffer_text(&remarks));
    buffer_free(&remarks);
}

static void draw_tree(const struct view_context *context, void *data, struct area area)
{
    struct tree_state *state = data;
    if (rows_explain_empty_scene(context, area))
        return;
    struct drawing drawing = plan_columns(context, area_width(area));
    struct line line;
    if (!scene_is_calls(context->scene) && !context->shape->invert && area.height > 4) {
        line = line_from(context->look, &area);
        enum uniqueness unique = context->shape->unique;
        hottest_draw(context->scene, unique != UNIQUE_OFF && unique != UNIQUE_SIBLING, &line);
    }
    line = line_from(context->look, &area);
    draw_titles(&drawing, &line);
    line_put(&line, STYLE_PLAIN, " ");
    drawing.outline = outline_plan(context, &state->list, &state->slide, line_room(&line), area);
    outline_put_title(&drawing.outline, &line);
    list_draw(&state->list, context->look, area, draw_row, &drawing);
}

static void describe_row(const struct view_context *context, void *data, struct line *line)
{
    if (is_on_pool(data))
        line_put(line, STYLE_FAINT, "Frames too small for rows of their own; Enter shows them.");
    else if (is_on_run(data))
        line_put(line, STYLE_FAINT, "Start-up frames without names; Enter shows them.");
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
    .hints =
        "H hot path  f filter  s source  t time  p process  / search  z zoom  a code  d details  "
        "i invert  x drop  u unique",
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
