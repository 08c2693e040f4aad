/* The Top view: weight by name; for a call trace, its methods with their call counts. */
#include "query/calls/methods.h"
#include "query/cpu_share.h"
#include "query/filter/matcher.h"
#include "tui/views/rows.h"

#include <math.h>

enum order { BY_SELF, BY_TOTAL, BY_NAME, BY_CHANGE };
enum { BAR_WIDTH = 8 };

struct item {
    const struct frame *method; /* NULL for a row of the scene's top */
    uint32_t frame, node; /* in the scene; a method that is not in it has node 0 */
    const char *name;
    double self, total, change, extra; /* `extra` is time on the CPU, or elapsed time */
    double unknown; /* time that may have been on the CPU */
    double rank;
};

struct ranking {
    const struct scene *scene;
    unsigned scene_number;
    enum order order;
    ARRAY(struct item) items;
    struct method_list methods;
    double largest; /* of the weight that the bars show */
};

struct top_state {
    struct ranking ranking;
    struct list list;
};

static struct frame frame_of(const struct ranking *ranking, const struct item *item)
{
    return item->method ? *item->method : frames_get(&ranking->scene->tree->frames, item->frame);
}

static bool list_methods(struct ranking *ranking, const struct work *work)
{
    const struct scene *scene = ranking->scene;
    if (!method_list_make(&ranking->methods, work->document, &work->options->query, work->progress,
                          work->error))
        return false;
    for (size_t i = 0; i < ranking->methods.rows.count; i++) {
        const struct method_row *row = &ranking->methods.rows.items[i];
        uint32_t node = map_get(&scene->node_of_name, bytes_hash(bytes_of_text(row->frame.name)));
        node = node == NONE ? 0 : node;
        ARRAY_PUSH(ranking->items,
                   (struct item){ &row->frame, scene->tree->frame[node], node, row->frame.name,
                                  row->calls, row->total, .extra = row->elapsed_ms });
    }
    return true;
}

static void list_names(struct ranking *ranking)
{
    const struct scene *scene = ranking->scene;
    for (size_t i = 0; i < scene->result->top.rows.count; i++) {
        const struct top_row *row = &scene->result->top.rows.items[i];
        ARRAY_PUSH(ranking->items,
                   (struct item){ NULL, row->frame, row->node, row->name, row->self, row->total,
                                  .extra = row->cpu, .unknown = row->unknown });
    }
}

static bool keep_wanted_rows(struct ranking *ranking, const struct work *work)
{
    struct matcher matcher = { 0 };
    bool ok = matcher_init(&matcher, work->options->display.rows, PART_ANY_NAME, work->error);
    size_t kept = 0;
    for (size_t i = 0; ok && i < ranking->items.count; i++) {
        struct frame frame = frame_of(ranking, &ranking->items.items[i]);
        if (matcher_matches_frame(&matcher, &frame))
            ranking->items.items[kept++] = ranking->items.items[i];
    }
    ranking->items.count = kept;
    ok = ok && matcher_ok(&matcher, work->error);
    matcher_free(&matcher);
    return ok;
}

static int compare_items(const void *first, const void *second)
{
    const struct item *a = first, *b = second;
    return a->rank != b->rank ? COMPARE(b->rank, a->rank) : strcmp(a->name, b->name);
}

static void rank(struct ranking *ranking, struct item *item)
{
    const struct baseline *baseline = &ranking->scene->baseline;
    const double *before = ranking->order == BY_TOTAL ? baseline->name_total : baseline->name_self;
    double weight = ranking->order == BY_TOTAL ? item->total : item->self;
    item->change = before && item->node ? weight - before[item->frame] : NAN;
    ranking->largest = fmax(ranking->largest, weight);
    if (ranking->order != BY_NAME)
        item->rank = fmax(ranking->order == BY_CHANGE ? fabs(item->change) : weight, -INFINITY);
}

static bool make_ranking(void *data, const struct work *work)
{
    struct ranking *ranking = data;
    if (!scene_is_calls(ranking->scene))
        list_names(ranking);
    else if (!list_methods(ranking, work))
        return false;
    if (work->options->display.rows.count > 0 && !keep_wanted_rows(ranking, work))
        return false;
    for (size_t i = 0; i < ranking->items.count; i++)
        rank(ranking, &ranking->items.items[i]);
    if (ranking->order != BY_SELF || scene_is_calls(ranking->scene))
        ARRAY_SORT(ranking->items, compare_items);
    return true;
}

static void release_ranking(void *data)
{
    struct ranking *ranking = data;
    ARRAY_FREE(ranking->items);
    method_list_free(&ranking->methods);
}

static const struct item *current_item(const struct top_state *state)
{
    return list_is_empty(&state->list) ? NULL : &state->ranking.items.items[state->list.cursor];
}

static void update_top(struct app *app, void *context)
{
    struct top_state *state = context;
    const struct scene *scene = app->scene;
    bool is_current = state->ranking.scene_number == app->scene_number;
    list_set_count(&state->list, is_current ? state->ranking.items.count : 0);
    if (list_is_empty(&state->list))
        return;

    bool is_code = app->cursor.node && !tree_is_owner(scene->tree, app->cursor.node);
    for (size_t row = 0; is_code && row < state->list.count; row++) {
        const struct item *item = &state->ranking.items.items[row];
        if (item->node &&
            scene->name_hash[item->frame] == scene_name_hash(scene, app->cursor.node)) {
            if (row != state->list.cursor)
                state->list.offset = (int)MIN(row, (size_t)LINES);
            state->list.cursor = row;
            return;
        }
    }
    state->list.cursor = 0;
    app->cursor.node = current_item(state)->node;
}

static void note_move(struct app *app, void *context)
{
    const struct item *item = current_item(context);
    if (!item ||
        (app->cursor.node && item->node &&
         scene_name_hash(app->scene, app->cursor.node) == app->scene->name_hash[item->frame]))
        return;
    app->cursor.node = 0;
    cursor_set(&app->cursor, item->node);
}

static void adopt_ranking(void *data, struct app *app)
{
    struct top_state *state = app->view_states[VIEW_TOP];
    struct ranking old = state->ranking, *made = data;
    state->ranking = *made;
    *made = old;
    list_set_count(&state->list, state->ranking.items.count);
    if (app->view != VIEW_TOP)
        return;
    update_top(app, state);
    /* Whoever sorts wants to see what comes first now. */
    if (old.scene_number == app->scene_number && list_act(&state->list, ACTION_FIRST))
        note_move(app, state);
}

static const struct job_type ranking_job = { "ranking", make_ranking, adopt_ranking,
                                             release_ranking };

static struct worker_job need_ranking(struct app *app, void *context)
{
    const struct ranking *known = &((struct top_state *)context)->ranking;
    enum order order = (enum order)view_order(view_at(VIEW_TOP), &app->options);
    if (known->scene_number == app->scene_number && known->order == order)
        return (struct worker_job){ 0 };
    struct ranking *ranking = allocate(1, sizeof *ranking);
    *ranking = (struct ranking){ app->scene, app->scene_number, .order = order };
    return (struct worker_job){ &ranking_job, ranking };
}

static bool has_extra(const struct scene *scene)
{
    return COLS >= NARROW_SCREEN && (scene->tree->cpu || scene->tree->elapsed_ms);
}

static int extra_width(const struct scene *scene)
{
    return scene->tree->cpu ? (int)strlen("CPU%") : ELAPSED_WIDTH;
}

static void put_title(struct line *line, int width, const char *title, bool is_order)
{
    line_figure(line, is_order ? STYLE_MATCH : STYLE_FAINT, width, title);
}

static void draw_titles(const struct scene *scene, enum order order, struct line *line)
{
    const char *self = scene_is_calls(scene) ? "Calls" : "Self";
    line_put(line, STYLE_PLAIN, " ");
    put_title(line, PERCENT_WIDTH, scene_is_calls(scene) ? "Calls%" : "Self%", order == BY_SELF);
    put_title(line, rows_weight_width(scene, "Calls"), self, order == BY_SELF);
    if (scene->baseline.total)
        put_title(line, rows_change_width(scene), "Change", order == BY_CHANGE);
    put_title(line, PERCENT_WIDTH, "Total%", order == BY_TOTAL);
    if (COLS >= NARROW_SCREEN) {
        put_title(line, rows_weight_width(scene, "Total"), "Total", order == BY_TOTAL);
        if (has_extra(scene))
            put_title(line, extra_width(scene), scene->tree->cpu ? "CPU%" : "ms", false);
    }
    line_field(line, COLS >= NARROW_SCREEN ? BAR_WIDTH : BAR_WIDTH / 2);
    put_title(line, 0, "Name", order == BY_NAME);
}

static void draw_row(void *context, struct line *line, uint64_t row)
{
    struct app *app = context;
    const struct scene *scene = app->scene;
    const struct ranking *ranking = &((struct top_state *)app_view_state(app))->ranking;
    const struct item *item = &ranking->items.items[row];
    struct frame frame = frame_of(ranking, item);

    rows_put_percent(line, scene, item->self);
    rows_put_weight(line, scene, rows_weight_width(scene, "Calls"), item->self);
    if (scene->baseline.total)
        rows_put_change(line, scene, item->change);
    rows_put_percent(line, scene, item->total);
    if (COLS >= NARROW_SCREEN)
        rows_put_weight(line, scene, rows_weight_width(scene, "Total"), item->total);
    if (has_extra(scene) && scene->tree->cpu)
        line_figure(
            line, STYLE_PLAIN, extra_width(scene),
            cpu_share_percent((struct cpu_share){ item->extra, item->unknown, item->total }, 0)
                .text);
    else if (has_extra(scene))
        rows_put_elapsed(line, item->extra);
    line_bar(line, STYLE_HOT, COLS >= NARROW_SCREEN ? BAR_WIDTH : BAR_WIDTH / 2,
             (ranking->order == BY_TOTAL ? item->total : item->self) / ranking->largest);
    enum style style = item->node || !item->method ? rows_frame_style(&frame) : STYLE_FAINT;
    if (item->node && search_hits_frame(&app->search, item->frame))
        style = STYLE_MATCH;
    line_name(line, style, &frame, app->resolved.display.names);
}

static void draw_top(struct app *app, void *context, struct area area)
{
    struct top_state *state = context;
    if (state->ranking.scene_number != app->scene_number) {
        rows_explain_wait(app, area, "Ranking the names");
        return;
    }
    if (list_is_empty(&state->list)) {
        if (!rows_explain_empty_scene(app, area))
            rows_explain_nothing(app, area, "names", true, &state->ranking.methods.warnings);
        return;
    }
    struct line line = line_from(&app->look, &area);
    draw_titles(app->scene, state->ranking.order, &line);
    list_draw(&state->list, &app->look, area, draw_row, app);
}

static void go_to_item(struct app *app, const struct item *item)
{
    struct options options = app->options;
    if (item->node == 0) {
        app_say(app, STYLE_HOT, "This row has no frame in the tree.");
    } else if (item->method) {
        const char *pattern = pattern_of_frame(&app->arena, item->method);
        options.query.filters.include = texts_with(&app->arena, (struct texts){ 0 }, pattern);
        app_go(app, &options, VIEW_TREE, (struct goal){ .kind = GOAL_HOT_PATH });
    } else {
        cursor_set(&app->cursor, item->node);
        app_show_view(app, VIEW_TREE);
    }
}

static bool act_in_top(struct app *app, void *context, enum action action)
{
    const struct item *item = current_item(context);
    if (item && action == ACTION_ENTER)
        go_to_item(app, item);
    else if (item && action == ACTION_RIGHT)
        app_show_view(app, VIEW_CALLERS);
    else
        return false;
    return true;
}

static struct list *top_list(struct app *app, void *context)
{
    (void)app;
    return &((struct top_state *)context)->list;
}

static bool row_is_hit(void *context, uint64_t row)
{
    struct app *app = context;
    const struct item *item = &((struct top_state *)app_view_state(app))->ranking.items.items[row];
    return item->node ? search_hits_frame(&app->search, item->frame)
                      : patterns_match(&app->search.patterns, item->name);
}

static bool find_in_top(struct app *app, void *context, int step)
{
    if (step == 0)
        list_act(top_list(app, context), ACTION_FIRST);
    bool found = list_find(top_list(app, context), step, row_is_hit, app);
    note_move(app, context);
    return found;
}

static void release_top(void *context)
{
    release_ranking(&((struct top_state *)context)->ranking);
}

const struct view top_view = {
    .name = "top",
    .title = "Top",
    .hints = "Enter in the tree  3 callers  > sort  f filter  / search  - fold  m preset  "
             "x drop  d details",
    .report = "top",
    .orders = { [BY_SELF] = "self",
                [BY_TOTAL] = "total",
                [BY_NAME] = "name",
                [BY_CHANGE] = "delta" },
    .shows_frames = true,
    .is_never_inverted = true,
    .state_size = sizeof(struct top_state),
    .need = need_ranking,
    .update = update_top,
    .draw = draw_top,
    .describe = rows_describe_cursor,
    .add_times = rows_add_name_times,
    .act = act_in_top,
    .list = top_list,
    .moved = note_move,
    .find = find_in_top,
    .release = release_top,
};
