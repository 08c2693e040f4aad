/* The Callers view: a frame, with callers above and callees below, the heaviest nearest. */
#include "query/callers.h"
#include "tui/views/rows.h"

enum { BAR_WIDTH = 8 };

struct relation {
    uint32_t frame, node; /* node 0 for ROOT */
    double total;
};

struct family {
    const struct scene *scene;
    unsigned scene_number;
    const char *asked; /* the query's frame */
    ARRAY(struct relation) rows;
    size_t focus; /* the row of the frame itself */
    size_t name_count; /* that `asked` stands for */
    double self;
};

struct callers_state {
    struct family family;
    struct list list;
};

static void add_relation(struct family *family, uint32_t frame, double total)
{
    uint32_t node = map_get(&family->scene->node_of_name, family->scene->name_hash[frame]);
    ARRAY_PUSH(family->rows, (struct relation){ frame, node == NONE ? 0 : node, total });
}

static bool make_family(void *data, const struct work *work)
{
    struct family *family = data;
    const struct tree *tree = family->scene->tree;
    struct callers callers;
    bool ok = callers_of(tree, (struct texts){ &family->asked, 1 }, &callers, work->error);
    if (ok && callers.node != NONE) {
        for (size_t i = callers.above.count; i-- > 0;)
            add_relation(family, callers.above.items[i].frame, callers.above.items[i].total);
        family->focus = family->rows.count;
        add_relation(family, tree->frame[callers.node], callers.total);
        for (size_t i = 0; i < callers.below.count; i++)
            add_relation(family, callers.below.items[i].frame, callers.below.items[i].total);
        family->self = callers.self;
        family->name_count = callers.chosen.count;
    }
    callers_free(&callers);
    return ok;
}

static void release_family(void *data)
{
    ARRAY_FREE(((struct family *)data)->rows);
}

static void note_move(struct app *app, void *context)
{
    const struct callers_state *state = context;
    if (list_is_empty(&state->list))
        return;
    const struct relation *row = &state->family.rows.items[state->list.cursor];
    if (app->cursor.node &&
        scene_name_hash(app->scene, app->cursor.node) == app->scene->name_hash[row->frame])
        return;
    app->cursor.node = 0;
    cursor_set(&app->cursor, row->node);
}

static void update_callers(struct app *app, void *context)
{
    struct callers_state *state = context;
    const struct family *family = &state->family;
    bool is_current =
        family->scene_number == app->scene_number && family->asked == app->options.display.frame;
    list_set_count(&state->list, is_current ? family->rows.count : 0);
    if (!list_is_empty(&state->list))
        list_place(&state->list, family->focus, false);
    note_move(app, state);
}

static void adopt_family(void *data, struct app *app)
{
    struct callers_state *state = app->view_states[VIEW_CALLERS];
    struct family old = state->family, *made = data;
    state->family = *made;
    *made = old;
    update_callers(app, state);
}

static const struct job_type family_job = { "finding callers", make_family, adopt_family,
                                            release_family };

static struct worker_job need_family(struct app *app, void *context)
{
    const struct family *known = &((struct callers_state *)context)->family;
    if (!app->options.display.frame && app->cursor.node)
        app_focus_on_cursor(app);
    if (!app->options.display.frame ||
        (known->scene_number == app->scene_number && known->asked == app->options.display.frame))
        return (struct worker_job){ 0 };
    struct family *family = allocate(1, sizeof *family);
    *family = (struct family){ app->scene, app->scene_number, .asked = app->options.display.frame };
    return (struct worker_job){ &family_job, family };
}

static void put_focus(struct line *line, const struct app *app, const struct family *family)
{
    const struct scene *scene = app->scene;
    struct frame frame = frames_get(&scene->tree->frames, family->rows.items[family->focus].frame);
    struct buffer self = { 0 };
    buffer_format(&self, "  self %s", scene_weight(scene, family->self).text);
    struct line name = *line;
    name.end -= (int)self.size;
    if (family->name_count > 1)
        line_format(&name, STYLE_HEADING, "%s (%zu names)", family->asked, family->name_count);
    else
        line_name(&name, STYLE_HEADING, &frame, app->resolved.display.names);
    line->column = name.column;
    line_put(line, STYLE_FAINT, self.data);
    buffer_free(&self);
}

static void draw_row(void *context, struct line *line, uint64_t index)
{
    struct app *app = context;
    const struct scene *scene = app->scene;
    const struct family *family = &((struct callers_state *)app_view_state(app))->family;
    const struct relation *row = &family->rows.items[index];
    struct frame frame = frames_get(&scene->tree->frames, row->frame);

    rows_put_percent(line, scene, row->total);
    rows_put_weight(line, scene, rows_weight_width(scene, rows_total_title(scene)), row->total);
    line_bar(line, STYLE_HOT, COLS < NARROW_SCREEN ? BAR_WIDTH / 2 : BAR_WIDTH,
             row->total / family->rows.items[family->focus].total);
    if (index == family->focus) {
        put_focus(line, app, family);
        return;
    }
    line_put(line, STYLE_FAINT, index < family->focus ? "  called by " : "  calls ");
    line_name(line,
              search_hits_frame(&app->search, row->frame) ? STYLE_MATCH : rows_frame_style(&frame),
              &frame, app->resolved.display.names);
}

static void draw_callers(struct app *app, void *context, struct area area)
{
    struct callers_state *state = context;
    const struct scene *scene = app->scene;
    if (rows_explain_empty_scene(app, area))
        return;
    if (state->family.scene_number != app->scene_number ||
        state->family.asked != app->options.display.frame) {
        rows_explain_wait(app, area, "Finding the callers and callees");
        return;
    }
    if (state->family.rows.count == 0) {
        area_explain(
            &app->look, &area,
            "The chosen frame is not in these stacks. Backspace undoes the last change; or "
            "press 2, pick a frame, and press 3.");
        return;
    }
    struct line line = line_from(&app->look, &area);
    line_figure(&line, STYLE_FAINT, PERCENT_WIDTH + 1, "Total%");
    line_figure(&line, STYLE_FAINT, rows_weight_width(scene, rows_total_title(scene)),
                rows_total_title(scene));
    line_field(&line, COLS < NARROW_SCREEN ? BAR_WIDTH / 2 : BAR_WIDTH);
    line_put(&line, STYLE_FAINT, "Name");
    list_draw(&state->list, &app->look, area, draw_row, app);
}

static void move_focus(struct app *app, const struct family *family, uint64_t row)
{
    struct options options = app->options;
    if (row >= family->rows.count || family->rows.items[row].node == 0)
        return;
    options.display.frame =
        arena_text(&app->arena, tree_name(app->scene->tree, family->rows.items[row].node));
    app_edit(app, &options);
}

static bool act_in_callers(struct app *app, void *context, enum action action)
{
    struct callers_state *state = context;
    const struct family *family = &state->family;
    if (list_is_empty(&state->list))
        return false;
    if (action == ACTION_ENTER && state->list.cursor == family->focus)
        app_show_view(app, VIEW_TREE);
    else if (action == ACTION_ENTER || action == ACTION_TOGGLE)
        move_focus(app, family, state->list.cursor);
    else if (action == ACTION_LEFT || action == ACTION_RIGHT)
        move_focus(app, family, action == ACTION_LEFT ? family->focus - 1 : family->focus + 1);
    else
        return false;
    return true;
}

static struct list *callers_list(struct app *app, void *context)
{
    (void)app;
    return &((struct callers_state *)context)->list;
}

static bool row_is_hit(void *context, uint64_t row)
{
    struct app *app = context;
    const struct callers_state *state = app_view_state(app);
    return search_hits_frame(&app->search, state->family.rows.items[row].frame);
}

static bool find_in_callers(struct app *app, void *context, int step)
{
    bool found = list_find(callers_list(app, context), step, row_is_hit, app);
    note_move(app, context);
    return found;
}

static void release_callers(void *context)
{
    release_family(&((struct callers_state *)context)->family);
}

const struct view callers_view = {
    .name = "callers",
    .title = "Callers",
    .hints = "Enter focus  h main caller  l main callee  Backspace back  f filter  d details",
    .report = "callers",
    .shows_frames = true,
    .is_never_inverted = true,
    .state_size = sizeof(struct callers_state),
    .need = need_family,
    .update = update_callers,
    .draw = draw_callers,
    .describe = rows_describe_cursor,
    .add_times = rows_add_name_times,
    .act = act_in_callers,
    .list = callers_list,
    .moved = note_move,
    .find = find_in_callers,
    .release = release_callers,
};
