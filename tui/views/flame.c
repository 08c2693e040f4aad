/* The Flame view: an icicle graph, with a row for each depth and a box as wide as each weight. */
#include "tui/app/app.h"
#include "tui/views/rows.h"

#include <math.h>

struct box {
    uint32_t node;
    int level;
    double left, right; /* in columns */
};

struct boxes {
    ARRAY(struct box) list;
};

struct flame_state {
    uint32_t widest; /* the place that is magnified to the full width */
    int top_level;
    struct area area;
    struct boxes shown;
};

static int first_column(const struct box *box)
{
    return (int)lround(box->left);
}

static int width_of(const struct box *box)
{
    return (int)lround(box->right) - first_column(box);
}

static uint32_t widest_node(const struct view_context *context, const struct flame_state *state)
{
    return places_node(&context->cursor->places, state->widest);
}

static double columns_of(const struct scene *scene, uint32_t node, uint32_t widest)
{
    double whole = scene_extent(scene, widest);
    return whole > 0 ? COLS * scene_extent(scene, node) / whole : 0;
}

/* Magnifies less if the cursor is outside what is shown, and more if its box would be a sliver. */
static void keep_cursor_in_sight(const struct view_context *context, struct flame_state *state)
{
    enum { COMFORTABLE_COLUMNS = 10 };
    const struct tree *tree = context->scene->tree;
    uint32_t node = context->cursor->node, widest = widest_node(context, state);
    while (!tree_holds(tree, widest, node) && !tree_holds(tree, node, widest))
        widest = tree->parent[widest];
    if (columns_of(context->scene, node, widest) < 1) {
        widest = node;
        while (widest != 0 &&
               columns_of(context->scene, node, tree->parent[widest]) >= COMFORTABLE_COLUMNS)
            widest = tree->parent[widest];
    }
    state->widest = places_of_node(&context->cursor->places, widest);
}

/* Children too narrow to draw one by one go into boxes of no node. */
static void add_children(struct boxes *boxes, const struct scene *scene, struct box parent,
                         double scale)
{
    const struct tree *tree = scene->tree;
    double left = parent.left;
    for (uint32_t child = parent.node + 1; child < tree->end[parent.node];
         child = tree->end[child]) {
        double width = fmax(scene_extent(scene, child) * scale, 0);
        struct box box = { width >= 1 ? child : 0, parent.level + 1, left, left + width };
        box.right = left = fmin(box.right, parent.right);
        if (box.node == 0 && child > parent.node + 1 && ARRAY_LAST(boxes->list).node == 0)
            ARRAY_LAST(boxes->list).right = box.right;
        else
            ARRAY_PUSH(boxes->list, box);
    }
}

/* Lays out level after level, keeping those on the screen. */
static void lay_out(const struct view_context *context, struct flame_state *state, int level_count)
{
    const struct scene *scene = context->scene;
    struct foldout *foldout = &context->scene->foldout;
    uint32_t widest = widest_node(context, state);
    int end_level = state->top_level + level_count;
    struct boxes level = { 0 }, next = { 0 };

    state->shown.list.count = 0;
    foldout_trace(foldout, widest);
    int depth = (int)foldout->trail.count;
    for (int above = state->top_level; above < MIN(depth, end_level); above++)
        ARRAY_PUSH(state->shown.list, (struct box){ foldout->trail.items[above], above, 0, COLS });

    double scale = scene_extent(scene, widest) > 0 ? COLS / scene_extent(scene, widest) : 0;
    add_children(&level, scene, (struct box){ widest, depth - 1, 0, COLS }, scale);
    for (; depth < end_level && level.list.count > 0; depth++) {
        next.list.count = 0;
        for (size_t i = 0; i < level.list.count; i++) {
            if (depth >= state->top_level)
                ARRAY_PUSH(state->shown.list, level.list.items[i]);
            if (level.list.items[i].node && depth + 1 < end_level)
                add_children(&next, scene, level.list.items[i], scale);
        }
        struct boxes spent = level;
        level = next;
        next = spent;
    }
    ARRAY_FREE(level.list);
    ARRAY_FREE(next.list);
}

static void arrange(const struct view_context *context, struct flame_state *state)
{
    struct foldout *foldout = &context->scene->foldout;
    int height = MAX(state->area.height, 1), margin = MIN((height - 1) / 4, 2);
    keep_cursor_in_sight(context, state);
    foldout_trace(foldout, context->cursor->node);
    int level = (int)foldout->trail.count - 1;
    /* It scrolls in long steps, because each one redraws every box. */
    if (level < state->top_level + margin || level >= state->top_level + height - margin)
        state->top_level = level < height - margin ? 0 : level - height / 2;
    lay_out(context, state, height);
}

/* How much the node grew, from -CHANGE_STYLES to CHANGE_STYLES. */
static int growth_of(const struct scene *scene, uint32_t node)
{
    double after = scene->tree->total[node], before = scene->baseline.total[node];
    double growth = (after - before) / fmax(after, before), size = fabs(growth);
    int steps = (size >= 0.05) + (size >= 0.2) + (size >= 0.5);
    return growth > 0 ? steps : -steps;
}

static enum style style_of(const struct view_context *context, uint32_t node,
                           const struct frame *frame)
{
    if (search_hits_node(context->search, node))
        return STYLE_BOX_MATCH;
    if (context->scene->baseline.total) {
        int growth = growth_of(context->scene, node);
        if (growth == 0)
            return STYLE_BOX_NEUTRAL;
        return (enum style)((growth > 0 ? STYLE_BOX_GREW : STYLE_BOX_SHRANK) + abs(growth) - 1);
    }
    return rows_box_style(frame);
}

static void draw_box(const struct view_context *context, const struct flame_state *state,
                     const struct box *box)
{
    const struct glyphs *glyphs = context->look->glyphs;
    struct line line = line_at(context->look, state->area.top + box->level - state->top_level);
    line.column = first_column(box);
    line.end = MIN(line.end, line.column + width_of(box));
    if (box->node == 0) {
        line_fill(&line, STYLE_FAINT, glyphs->speck, line.end);
        return;
    }
    struct frame frame = scene_frame(context->scene, box->node);
    enum style style = style_of(context, box->node, &frame);
    int growth = context->scene->baseline.total ? growth_of(context->scene, box->node) : 0;
    line.is_selected = box->node == context->cursor->node;
    line_put(&line, style, line.is_selected ? glyphs->closed : glyphs->edge);
    if (growth != 0)
        line_put(&line, style, growth > 0 ? "+" : "-");
    if (line_room(&line) > 1)
        line_method(&line, style, &frame, context->display->names);
    /* Without colour, only a line shows how far a box reaches. */
    line_fill(&line, style, context->look->has_color || line.is_selected ? " " : glyphs->level,
              line.end);
}

static void draw_flame(const struct view_context *context, void *data, struct area area)
{
    struct flame_state *state = data;
    if (rows_explain_empty_scene(context, area))
        return;
    struct line line = line_from(context->look, &area);
    state->area = area;
    arrange(context, state);
    for (size_t i = 0; area.height > 0 && i < state->shown.list.count; i++)
        draw_box(context, state, &state->shown.list.items[i]);

    const struct scene *scene = context->scene;
    double total = scene->tree->total[context->cursor->node];
    line_format(&line, STYLE_STRONG, " %s%%", scene_percent(scene, total).text);
    line_format(&line, STYLE_PLAIN, "  %s %s  self %s", scene_weight(scene, total).text,
                scene->result->unit,
                scene_weight(scene, tree_self(scene->tree, context->cursor->node)).text);
    if (scene->baseline.total)
        line_format(&line, STYLE_PLAIN, "  before %s  change %s",
                    scene_weight(scene, scene->baseline.total[context->cursor->node]).text,
                    scene_change(scene, total - scene->baseline.total[context->cursor->node]).text);
    if (widest_node(context, state))
        line_format(&line, STYLE_FAINT, "  full width: %s%%",
                    scene_percent(scene, scene->tree->total[widest_node(context, state)]).text);
    if (state->top_level > 0)
        line_format(&line, STYLE_FAINT, "  %d above", state->top_level);
}

/* The nearest box beside the cursor's, whoever its parent is; or 0. */
static uint32_t neighbour_of_cursor(const struct view_context *context,
                                    const struct flame_state *state, int step)
{
    const struct box *boxes = state->shown.list.items;
    size_t count = state->shown.list.count, own = 0;
    while (own < count && boxes[own].node != context->cursor->node)
        own++;
    for (size_t at = own + (size_t)step; own < count && at < count; at += (size_t)step)
        if (boxes[at].node && boxes[at].level == boxes[own].level)
            return boxes[at].node;
    return 0;
}

static uint32_t sibling_of(const struct tree *tree, uint32_t node, int step)
{
    uint32_t parent = tree->parent[node];
    if (step > 0)
        return tree->end[node] < tree->end[parent] ? tree->end[node] : 0;
    uint32_t before = node - 1;
    while (before != parent && tree->parent[before] != parent)
        before = tree->parent[before];
    return before == parent ? 0 : before;
}

/* Downwards it takes the way to the widest box, and from there the heaviest callees. */
static uint32_t climb(const struct view_context *context, const struct flame_state *state,
                      int levels)
{
    const struct tree *tree = context->scene->tree;
    struct foldout *foldout = &context->scene->foldout;
    uint32_t node = context->cursor->node;
    for (; levels < 0 && tree->parent[node] != 0; levels++)
        node = tree->parent[node];
    foldout_trace(foldout, widest_node(context, state));
    for (size_t i = 0; levels > 0 && i + 1 < foldout->trail.count; i++)
        if (foldout->trail.items[i] == node) {
            node = foldout->trail.items[i + 1];
            levels--;
        }
    for (; levels > 0 && tree_has_children(tree, node); levels--)
        node = scene_heaviest_child(tree, node);
    return node;
}

/* Where the action takes the cursor; 0 if nowhere, and NONE if it is no move. */
static uint32_t destination(const struct view_context *context, const struct flame_state *state,
                            enum action action)
{
    const struct tree *tree = context->scene->tree;
    uint32_t node = context->cursor->node;
    int page = MAX(state->area.height - 1, 2);
    switch (action) {
    case ACTION_DOWN:
    case ACTION_UP:
        return climb(context, state, action == ACTION_DOWN ? 1 : -1);
    case ACTION_PAGE_DOWN:
    case ACTION_PAGE_UP:
        return climb(context, state, action == ACTION_PAGE_DOWN ? page : -page);
    case ACTION_HALF_DOWN:
    case ACTION_HALF_UP:
        return climb(context, state, action == ACTION_HALF_DOWN ? page / 2 : -page / 2);
    case ACTION_FIRST:
    case ACTION_LAST:
        return climb(context, state, action == ACTION_LAST ? INT32_MAX : -INT32_MAX);
    case ACTION_LEFT:
    case ACTION_RIGHT:
        return neighbour_of_cursor(context, state, action == ACTION_RIGHT ? 1 : -1);
    case ACTION_NEXT_SIBLING:
    case ACTION_PREVIOUS_SIBLING:
        return sibling_of(tree, node, action == ACTION_NEXT_SIBLING ? 1 : -1);
    default:
        return NONE;
    }
}

static bool act_in_flame(struct app *app, void *data, enum action action)
{
    struct flame_state *state = data;
    struct view_context context = app_view_context(app);
    if (app->cursor.node == 0)
        return false;
    uint32_t place = places_of_node(&app->cursor.places, app->cursor.node);
    if (action == ACTION_ENTER || action == ACTION_TOGGLE)
        state->widest = state->widest == place ? 0 : place;
    else if (action == ACTION_EXPAND)
        state->widest = place;
    else if (action == ACTION_COLLAPSE || action == ACTION_COLLAPSE_ALL ||
             (action == ACTION_CANCEL && !app->search.pattern))
        state->widest = 0;
    else if (action == ACTION_LEFT || action == ACTION_RIGHT)
        arrange(&context, state); /* keys may come faster than screens are drawn */

    uint32_t node = destination(&context, state, action);
    if (node != NONE)
        cursor_set(&app->cursor, node);
    return node != NONE;
}

static bool click_box(const struct view_context *context, void *data, int row, int column)
{
    struct flame_state *state = data;
    if (context->cursor->node == 0)
        return false;
    arrange(context, state);
    for (size_t i = 0; i < state->shown.list.count; i++) {
        const struct box *box = &state->shown.list.items[i];
        if (box->level - state->top_level != row - state->area.top || column < first_column(box) ||
            column >= first_column(box) + width_of(box))
            continue;
        bool was_there = box->node == context->cursor->node;
        cursor_set(context->cursor, box->node);
        return was_there;
    }
    return false;
}

static void release_flame(void *data)
{
    ARRAY_FREE(((struct flame_state *)data)->shown.list);
}

const struct view flame_view = {
    .name = "flame",
    .hints = "Enter magnify  hjkl move  Esc back  s source  t time  p process  / search  z zoom  "
             "H hot path  f filter  i invert",
    .shows_frames = true,
    .state_size = sizeof(struct flame_state),
    .draw = draw_flame,
    .describe = rows_describe_cursor,
    .add_times = rows_add_cursor_times,
    .act = act_in_flame,
    .click = click_box,
    .find = search_find_node,
    .release = release_flame,
};
