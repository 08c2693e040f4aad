/*
 * The Callers view: a frame, with callers above and callees below, the heaviest nearest. Both
 * unfold away from the frame, so each row calls the rows of its kind below it, as in the Tree.
 */
#include "query/relations.h"
#include "tui/app/app.h"
#include "tui/views/rows.h"

/* Levels beyond the wide ones are indented by one column. */
enum { BAR_WIDTH = 8, WIDE_LEVELS = 4, LONGEST_PATH = 100 };

struct family {
    const struct scene *scene;
    unsigned scene_number;
    const char *asked; /* the query's frame */
    struct relations relations;
    struct map open_keys; /* of the rows that were open before the scene changed */
};

struct callers_state {
    struct family family;
    struct list list;
    uint64_t key; /* of the cursor's row; 0 for the frame itself */
};

struct drawing {
    const struct view_context *context;
    const struct family *family;
    int bar_width;
    uint32_t
        slid[DIRECTION_COUNT]; /* levels that are not indented, so that the cursor's row fits */
};

/* Where a row of the list is among the relations. */
struct seat {
    enum direction direction;
    size_t index;
    const struct relation_row *relation; /* NULL for the frame itself */
};

static size_t focus_of(const struct family *family)
{
    return family->relations.rows[TO_CALLERS].count;
}

static size_t row_count(const struct family *family)
{
    bool is_found = family->relations.callers.chosen.count > 0;
    return is_found ? focus_of(family) + 1 + family->relations.rows[TO_CALLEES].count : 0;
}

static struct seat seat_of(const struct family *family, uint64_t row)
{
    size_t focus = focus_of(family);
    if (row == focus)
        return (struct seat){ 0 };
    enum direction direction = row < focus ? TO_CALLERS : TO_CALLEES;
    size_t index = row < focus ? focus - 1 - row : row - focus - 1;
    return (struct seat){ direction, index, &family->relations.rows[direction].items[index] };
}

static uint64_t row_of(const struct family *family, enum direction direction, size_t index)
{
    return direction == TO_CALLERS ? focus_of(family) - 1 - index : focus_of(family) + 1 + index;
}

static uint32_t node_of(const struct family *family, uint64_t row)
{
    const struct relation_row *relation = seat_of(family, row).relation;
    return relation ? relation->node : family->relations.callers.node;
}

static bool make_family(void *data, const struct work *work)
{
    struct family *family = data;
    struct relations *relations = &family->relations;
    if (!relations_of(family->scene->tree, family->scene->baseline.total, family->asked, relations,
                      work->error))
        return false;
    for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++)
        for (size_t i = 0; i < relations->rows[direction].count; i++)
            if (map_get(&family->open_keys, relations->rows[direction].items[i].key) != NONE)
                relations_unfold(relations, direction, i);
    return true;
}

static void release_family(void *data)
{
    struct family *family = data;
    relations_free(&family->relations);
    map_free(&family->open_keys);
}

static void note_move(const struct view_context *context, void *data)
{
    struct callers_state *state = data;
    if (list_is_empty(&state->list))
        return;
    const struct relation_row *relation = seat_of(&state->family, state->list.cursor).relation;
    uint32_t node = node_of(&state->family, state->list.cursor);
    state->key = relation ? relation->key : 0;
    if (!relation && context->cursor->node &&
        scene_name_hash(context->scene, context->cursor->node) ==
            scene_name_hash(context->scene, node))
        return;
    context->cursor->node = 0;
    cursor_set(context->cursor, node);
}

static uint64_t row_of_key(const struct family *family, uint64_t key)
{
    for (uint64_t row = 0; row < row_count(family); row++)
        if (row != focus_of(family) && seat_of(family, row).relation->key == key)
            return row;
    return focus_of(family);
}

static void update_callers(const struct view_context *context, void *data)
{
    struct callers_state *state = data;
    const struct family *family = &state->family;
    bool is_current =
        family->scene_number == context->scene_number && family->asked == context->display->frame;
    list_set_count(&state->list, is_current ? row_count(family) : 0);
    if (!list_is_empty(&state->list))
        list_place(&state->list,
                   context->is_update ? row_of_key(family, state->key) : focus_of(family),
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
    const char *asked = app->resolved.display.frame;
    if (!asked || (known->scene_number == app->scene_number && known->asked == asked))
        return (struct worker_job){ 0 };
    struct family *family = allocate(1, sizeof *family);
    *family = (struct family){ app->scene, app->scene_number, .asked = asked };
    for (uint64_t row = 0; known->asked == asked && row < row_count(known); row++) {
        const struct relation_row *relation = seat_of(known, row).relation;
        if (relation && relation->is_open)
            map_put(&family->open_keys, relation->key, 1);
    }
    return (struct worker_job){ &family_job, family };
}

static void put_focus(struct line *line, const struct view_context *context,
                      const struct family *family)
{
    const struct callers *callers = &family->relations.callers;
    struct frame frame = scene_frame(context->scene, callers->node);
    struct buffer self = { 0 };
    buffer_format(&self, "  self %s", scene_weight(context->scene, callers->self).text);
    struct line name = *line;
    name.end -= (int)self.size;
    if (callers->chosen.count > 1)
        line_format(&name, STYLE_HEADING, "%s (%zu names)", family->asked, callers->chosen.count);
    else
        line_name(&name, STYLE_HEADING, &frame, context->display->names);
    line->column = name.column;
    line_put(line, STYLE_FAINT, self.data);
    buffer_free(&self);
}

static void put_relation(const struct drawing *drawing, struct line *line, struct seat seat)
{
    const struct view_context *context = drawing->context;
    const struct glyphs *glyphs = line->look->glyphs;
    const struct relation_row *relation = seat.relation;
    struct frame frame = scene_frame(context->scene, relation->node);
    const char *word = seat.direction == TO_CALLERS ? "called by" : "calls";
    const char *open = seat.direction == TO_CALLERS ? glyphs->open_upward : glyphs->open;
    uint32_t levels = relation->depth - MIN(relation->depth, drawing->slid[seat.direction]);
    int indent = MIN((int)(levels + MIN(levels, WIDE_LEVELS)), line_room(line) / 2);

    line_format(line, STYLE_FAINT, " %*s %*s%s ", (int)strlen("called by"),
                relation->depth == 0 ? word : "", indent, "",
                relation->is_open    ? open
                : relation->has_more ? glyphs->closed
                                     : glyphs->lone_leaf);
    bool is_hit = search_hits_frame(context->search, context->scene->tree->frame[relation->node]);
    line_name(line, is_hit ? STYLE_MATCH : rows_frame_style(&frame), &frame,
              context->display->names);
}

static void draw_row(void *data, struct line *line, uint64_t row)
{
    const struct drawing *drawing = data;
    const struct scene *scene = drawing->context->scene;
    const struct relations *relations = &drawing->family->relations;
    struct seat seat = seat_of(drawing->family, row);
    double total = seat.relation ? seat.relation->total : relations->callers.total;

    rows_put_percent(line, scene, total);
    rows_put_weight(line, scene, rows_weight_width(scene, rows_total_title(scene)), total);
    if (scene->baseline.total)
        rows_put_comparison(line, scene, seat.relation ? seat.relation->before : relations->before,
                            total);
    if (drawing->bar_width)
        line_bar(line, STYLE_HOT, drawing->bar_width, total / relations->callers.total);
    if (seat.relation)
        put_relation(drawing, line, seat);
    else
        put_focus(line, drawing->context, drawing->family);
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
    if (list_is_empty(&state->list)) {
        area_explain(
            context->look, &area,
            "The chosen frame is not in these stacks. Backspace undoes the last change; or "
            "press 2, pick a frame, and press 3.");
        return;
    }
    bool is_narrow = area_width(area) < NARROW_SCREEN;
    bool is_crowded = scene->baseline.total && area_width(area) < WIDE_SCREEN;
    struct drawing drawing = { context, &state->family,
                               .bar_width = is_crowded  ? 0
                                            : is_narrow ? BAR_WIDTH / 2
                                                        : BAR_WIDTH };
    struct line line = line_from(context->look, &area);
    line_figure(&line, STYLE_FAINT, PERCENT_WIDTH + 1, "Total%");
    line_figure(&line, STYLE_FAINT, rows_weight_width(scene, rows_total_title(scene)),
                rows_total_title(scene));
    rows_put_comparison_titles(&line, scene);
    if (drawing.bar_width)
        line_field(&line, drawing.bar_width);

    /* The levels slide in steps, since each slide sends every row again. */
    struct seat seat = seat_of(&state->family, state->list.cursor);
    uint32_t step = (uint32_t)MAX(line_room(&line) / 6, 2);
    if (seat.relation && seat.relation->depth >= 2 * step)
        drawing.slid[seat.direction] = (seat.relation->depth / step - 1) * step;
    line_put(&line, STYLE_FAINT, "Name");
    list_draw(&state->list, context->look, area, draw_row, &drawing);
}

static void move_focus(struct app *app, const struct family *family, uint64_t row)
{
    struct options options = app->options;
    if (row >= row_count(family) || node_of(family, row) == 0)
        return;
    options.display.frame =
        arena_text(&app->arena, tree_name(app->scene->tree, node_of(family, row)));
    app_edit(app, &options);
}

/* Returns the index of the row that this one unfolded from, or its own if there is none. */
static size_t parent_of(struct seat seat)
{
    size_t back = 0;
    while (seat.relation->depth > 0 && (seat.relation - back)->depth >= seat.relation->depth)
        back++;
    return seat.index - back;
}

static void unfold_heaviest_path(struct relations *relations, struct seat seat)
{
    for (size_t i = seat.index; i < seat.index + LONGEST_PATH; i++) {
        if (!relations->rows[seat.direction].items[i].has_more)
            return;
        relations_unfold(relations, seat.direction, i);
    }
}

/* Folds as the Tree does, and moves `seat` to where the cursor is to be. */
static bool fold_row(struct relations *relations, struct seat *seat, enum action action)
{
    bool is_open = seat->relation->is_open;
    if (action == ACTION_EXPAND)
        unfold_heaviest_path(relations, *seat);
    else if (action == ACTION_RIGHT && is_open)
        seat->index++;
    else if (action == ACTION_RIGHT || (action == ACTION_TOGGLE && !is_open))
        relations_unfold(relations, seat->direction, seat->index);
    else if (action == ACTION_LEFT && !is_open)
        seat->index = parent_of(*seat);
    else if (action == ACTION_LEFT || action == ACTION_TOGGLE || action == ACTION_COLLAPSE)
        relations_fold(relations, seat->direction, seat->index);
    else
        return false;
    return true;
}

/* On the frame itself, these keys serve both sides. */
static bool fold_both_sides(struct relations *relations, enum action action)
{
    bool unfolds = action == ACTION_EXPAND || action == ACTION_EXPAND_ALL;
    if (!unfolds && action != ACTION_COLLAPSE && action != ACTION_COLLAPSE_ALL)
        return false;
    for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        if (unfolds && relations->rows[direction].count > 0)
            unfold_heaviest_path(relations, (struct seat){ .direction = direction });
        for (size_t i = 0; !unfolds && i < relations->rows[direction].count; i++)
            if (relations->rows[direction].items[i].is_open)
                relations_fold(relations, direction, i);
    }
    return true;
}

static bool fold(struct app *app, struct callers_state *state, enum action action)
{
    struct family *family = &state->family;
    struct seat seat = seat_of(family, state->list.cursor);
    bool is_for_row = seat.relation && action != ACTION_EXPAND_ALL && action != ACTION_COLLAPSE_ALL;
    if (is_for_row ? !fold_row(&family->relations, &seat, action)
                   : !fold_both_sides(&family->relations, action))
        return false;
    uint64_t row = is_for_row ? row_of(family, seat.direction, seat.index) : focus_of(family);
    list_set_count(&state->list, row_count(family));
    /* New callers come above the cursor, which makes way for them as far as the list lets it. */
    state->list.offset =
        MAX(state->list.offset + (int)((int64_t)row - (int64_t)state->list.cursor), 0);
    list_place(&state->list, row, is_for_row);
    struct view_context context = app_view_context(app);
    note_move(&context, state);
    return true;
}

static bool act_in_callers(struct app *app, void *data, enum action action)
{
    struct callers_state *state = data;
    const struct family *family = &state->family;
    if (list_is_empty(&state->list))
        return false;
    bool is_on_focus = state->list.cursor == focus_of(family);
    if (action == ACTION_ENTER && is_on_focus)
        app_show_view(app, VIEW_TREE);
    else if (action == ACTION_ENTER)
        move_focus(app, family, state->list.cursor);
    else if (is_on_focus && (action == ACTION_LEFT || action == ACTION_RIGHT))
        move_focus(app, family, row_of(family, action == ACTION_LEFT ? TO_CALLERS : TO_CALLEES, 0));
    else
        return fold(app, state, action);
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
    return search_hits_frame(drawing->context->search,
                             drawing->context->scene->tree->frame[node_of(drawing->family, row)]);
}

static bool find_in_callers(struct app *app, void *data, int step)
{
    struct callers_state *state = data;
    struct view_context context = app_view_context(app);
    bool found = list_find(&state->list, step, row_is_hit,
                           &(struct drawing){ &context, .family = &state->family });
    note_move(&context, state);
    return found;
}

static void release_callers(void *data)
{
    release_family(&((struct callers_state *)data)->family);
}

const struct view callers_view = {
    .name = "callers",
    .hints = "Space unfold  e main path  Enter focus  Backspace back  f filter  d details",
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
