/* The Callers view: a frame, with callers above and callees below, the heaviest nearest. */
#include "tables/callers.h"
#include "tui/app/app.h"
#include "tui/views/rows.h"
#include "tui/views/table_rows.h"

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
    int side; /* of the cursor: -1 among the callers, 1 among the callees, or 0 */
};

struct drawing {
    const struct view_context *context;
    const struct family *family;
};

static bool make_family(void *data, const struct work *work)
{
    struct family *family = data;
    struct table_request request = table_request_for(work);
    struct table *table;
    request.stacks = scene_stacks(family->scene);
    request.display.frame = family->asked;
    bool ok = table_build(&callers_table, &request, &table, work->progress, work->error);
    for (uint64_t row = 0; ok && row < table->row_count; row++) {
        uint32_t node = callers_table.node(table, row);
        ARRAY_PUSH(family->rows,
                   (struct relation){ family->scene->tree->frame[node], node,
                                      callers_table.cell(table, row, CALLERS_TOTAL, NULL).number });
        if (strcmp(callers_table.cell(table, row, CALLERS_RELATION, NULL).text, "self") != 0)
            continue;
        family->focus = row;
        family->self = callers_table.cell(table, row, CALLERS_SELF, NULL).number;
        family->name_count =
            (size_t)callers_table.cell(table, row, CALLERS_NAME_COUNT, NULL).integer;
    }
    table_free(table);
    return ok;
}

static void release_family(void *data)
{
    ARRAY_FREE(((struct family *)data)->rows);
}

static void note_move(const struct view_context *context, void *data)
{
    struct callers_state *state = data;
    if (list_is_empty(&state->list))
        return;
    state->side = COMPARE(state->list.cursor, state->family.focus);
    const struct relation *row = &state->family.rows.items[state->list.cursor];
    if (context->cursor->node && scene_name_hash(context->scene, context->cursor->node) ==
                                     context->scene->name_hash[row->frame])
        return;
    context->cursor->node = 0;
    cursor_set(context->cursor, row->node);
}

/* Returns the row that has the name of the shared cursor, on the side where the cursor was. */
static size_t kept_row(const struct view_context *context, const struct callers_state *state)
{
    const struct family *family = &state->family;
    const struct tree *tree = context->scene->tree;
    for (size_t i = 0; context->cursor->node && i < family->rows.count; i++)
        if (COMPARE(i, family->focus) == state->side &&
            family->rows.items[i].frame == tree->frame[context->cursor->node])
            return i;
    return family->focus;
}

static void update_callers(const struct view_context *context, void *data)
{
    struct callers_state *state = data;
    const struct family *family = &state->family;
    bool is_current =
        family->scene_number == context->scene_number && family->asked == context->display->frame;
    list_set_count(&state->list, is_current ? family->rows.count : 0);
    if (!list_is_empty(&state->list))
        list_place(&state->list, context->is_update ? kept_row(context, state) : family->focus,
                   context->is_update);
    note_move(context, state);
}

static void adopt_family(void *data, struct app *app)
{
    struct callers_state *state = app->views[VIEW_CALLERS].state;
    struct family old = state->family, *made = data;
    state->family = *made;
    *made = old;
    struct view_context context = app_view_context(app);
    update_callers(&context, state);
}

static const struct job_type family_job = { "finding callers", make_family, adopt_family,
                                            release_family };

static struct worker_job need_family(struct app *app, void *data)
{
    const struct family *known = &((struct callers_state *)data)->family;
    if (!app->resolved.display.frame && app->cursor.node)
        app_focus_on_cursor(app);
    if (!app->resolved.display.frame ||
        (known->scene_number == app->scene_number && known->asked == app->resolved.display.frame))
        return (struct worker_job){ 0 };
    struct family *family = allocate(1, sizeof *family);
    *family =
        (struct family){ app->scene, app->scene_number, .asked = app->resolved.display.frame };
    return (struct worker_job){ &family_job, family };
}

static void put_focus(struct line *line, const struct view_context *context,
                      const struct family *family)
{
    const struct scene *scene = context->scene;
    struct frame frame = frames_get(&scene->tree->frames, family->rows.items[family->focus].frame);
    struct buffer self = { 0 };
    buffer_format(&self, "  self %s", scene_weight(scene, family->self).text);
    struct line name = *line;
    name.end -= (int)self.size;
    if (family->name_count > 1)
        line_format(&name, STYLE_HEADING, "%s (%zu names)", family->asked, family->name_count);
    else
        line_name(&name, STYLE_HEADING, &frame, context->display->names);
    line->column = name.column;
    line_put(line, STYLE_FAINT, self.data);
    buffer_free(&self);
}

static void draw_row(void *data, struct line *line, uint64_t index)
{
    const struct drawing *drawing = data;
    const struct view_context *context = drawing->context;
    const struct scene *scene = context->scene;
    const struct family *family = drawing->family;
    const struct relation *row = &family->rows.items[index];
    struct frame frame = frames_get(&scene->tree->frames, row->frame);

    rows_put_percent(line, scene, row->total);
    rows_put_weight(line, scene, rows_weight_width(scene, rows_total_title(scene)), row->total);
    line_bar(line, STYLE_HOT, COLS < NARROW_SCREEN ? BAR_WIDTH / 2 : BAR_WIDTH,
             row->total / family->rows.items[family->focus].total);
    if (index == family->focus) {
        put_focus(line, context, family);
        return;
    }
    line_put(line, STYLE_FAINT, index < family->focus ? "  called by " : "  calls ");
    line_name(line,
              search_hits_frame(context->search, row->frame) ? STYLE_MATCH
                                                             : rows_frame_style(&frame),
              &frame, context->display->names);
}

static void draw_callers(const struct view_context *context, void *data, struct area area)
{
    struct callers_state *state = data;
    const struct scene *scene = context->scene;
    if (rows_explain_empty_scene(context, area))
        return;
    if (state->family.scene_number != context->scene_number ||
        state->family.asked != context->display->frame) {
        rows_explain_wait(context, area, "Finding the callers and callees");
        return;
    }
    if (state->family.rows.count == 0) {
        area_explain(
            context->look, &area,
            "The chosen frame is not in these stacks. Backspace undoes the last change; or "
            "press 2, pick a frame, and press 3.");
        return;
    }
    struct line line = line_from(context->look, &area);
    line_figure(&line, STYLE_FAINT, PERCENT_WIDTH + 1, "Total%");
    line_figure(&line, STYLE_FAINT, rows_weight_width(scene, rows_total_title(scene)),
                rows_total_title(scene));
    line_field(&line, COLS < NARROW_SCREEN ? BAR_WIDTH / 2 : BAR_WIDTH);
    line_put(&line, STYLE_FAINT, "Name");
    list_draw(&state->list, context->look, area, draw_row,
              &(struct drawing){ context, &state->family });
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

static bool act_in_callers(struct app *app, void *data, enum action action)
{
    struct callers_state *state = data;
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

static struct list *callers_list(const struct view_context *context, void *data)
{
    (void)context;
    return &((struct callers_state *)data)->list;
}

static bool row_is_hit(void *data, uint64_t row)
{
    const struct drawing *drawing = data;
    return search_hits_frame(drawing->context->search, drawing->family->rows.items[row].frame);
}

static bool find_in_callers(struct app *app, void *data, int step)
{
    struct callers_state *state = data;
    struct view_context context = app_view_context(app);
    bool found =
        list_find(&state->list, step, row_is_hit, &(struct drawing){ &context, &state->family });
    note_move(&context, state);
    return found;
}

static void release_callers(void *data)
{
    release_family(&((struct callers_state *)data)->family);
}

const struct view callers_view = {
    .name = "callers",
    .hints = "Enter focus  h main caller  l main callee  Backspace back  f filter  d details",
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
