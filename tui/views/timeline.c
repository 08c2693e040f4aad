/* The Timeline view: its job, and the keys that do more than move. */
#include "tui/views/timeline_view.h"

#include "query/filter/matcher.h"
#include "tui/panes/panes.h"

#include <inttypes.h>
#include <math.h>

/* The first screen has these rows besides its lanes. */
enum { OTHER_ROWS = 7, FEW_THREADS = 3 };

struct lanes_job {
    struct timeline_view *view;
    unsigned scene_number;
    struct timeline timeline;
    const char *missing_reason;
};

static bool make_lanes(void *data, const struct work *work)
{
    struct lanes_job *job = data;
    const struct query *query = &work->options->query;
    job->missing_reason = timeline_missing_reason(work->document, query);
    return timeline_make(&job->timeline, work->document, query, true, work->progress, work->error);
}

static uint64_t identity_of(const struct time_lane *lane)
{
    uint64_t key = hash_number(hash_number((uint64_t)lane->pid) + (uint64_t)lane->tid) + lane->kind;
    return lane->tid == NO_ID ? key ^ bytes_hash(bytes_of_text(lane->name)) : key;
}

/* A lane that was there before keeps its fold and the cursor. Returns false if that was lost. */
static bool carry_lanes(struct timeline_view *view, const struct timeline *old)
{
    const struct timeline *timeline = &view->timeline;
    bool *is_open = allocate(timeline->lanes.count, sizeof *is_open), has_cursor = false;
    struct lane_row cursor = view->cursor;
    struct map places = { 0 };

    for (uint32_t i = 0; i < old->lanes.count; i++)
        map_put(&places, identity_of(&old->lanes.items[i]), i);
    for (size_t i = 0; i < timeline->lanes.count; i++) {
        uint32_t was_at = map_get(&places, identity_of(&timeline->lanes.items[i]));
        is_open[i] = was_at != NONE && view->is_open[was_at];
        if (was_at == cursor.lane) {
            view->cursor.lane = i;
            has_cursor = true;
        }
    }
    map_free(&places);
    free(view->is_open);
    view->is_open = is_open;
    return has_cursor;
}

static void measure_labels(struct timeline_view *view, const struct look *look)
{
    const struct timeline *timeline = &view->timeline;
    struct buffer label = { 0 };

    view->has_processes = false;
    for (size_t i = 0; i < timeline->lanes.count; i++)
        view->has_processes |= timeline->lanes.items[i].kind == LANE_THREAD &&
                               timeline->lanes.items[i].pid != ARRAY_LAST(timeline->lanes).pid;
    view->widest_label = 0;
    for (size_t i = 0; i < MIN(timeline->lanes.count, (size_t)LINES); i++) {
        buffer_truncate(&label, 0);
        lane_add_label(&label, view, i);
        view->widest_label = MAX(view->widest_label, shown_width(look, buffer_text(&label)));
    }
    buffer_free(&label);
}

/* The busiest thread starts unfolded, unless that would hide many others. */
static void start_on_busiest(struct timeline_view *view)
{
    size_t count = view->timeline.lanes.count, lane = 0;

    while (lane + 1 < count && view->timeline.lanes.items[lane].kind != LANE_THREAD)
        lane++;
    view->cursor = (struct lane_row){ lane, 0 };
    view->top = (struct lane_row){ 0 };
    if (!sight_node(view)) {
        size_t typical = plot_typical_slice(&view->timeline, sight_lane(view), view->window);
        if (typical != NO_SLICE)
            sight_go_to(view,
                        fmax(view->timeline.slices.items[typical].start_ms, view->window.start_ms));
    }
    view->is_open[lane] = true;
    view->is_open[lane] = count - lane <= FEW_THREADS ||
                          count + sight_levels(view, lane) + OTHER_ROWS <= (size_t)LINES;
}

static bool is_same_bound(struct optional a, struct optional b)
{
    return a.is_set == b.is_set && (!a.is_set || a.value == b.value);
}

/* A window that showed all of a growing trace goes on doing so. */
static void adopt_lanes(void *data, struct app *app)
{
    struct lanes_job *job = data;
    struct timeline_view *view = job->view;
    const struct query_selection *chosen = &app->scene_query.query.selection;
    struct timeline old = view->timeline;
    bool is_first = view->scene_number == 0, was_whole = sight_is_whole(view);
    bool has_new_range = !(view->window.stop_ms > view->window.start_ms) ||
                         !is_same_bound(chosen->start_ms, view->chosen.start_ms) ||
                         !is_same_bound(chosen->end_ms, view->chosen.end_ms);

    view->timeline = job->timeline;
    job->timeline = old;
    view->missing_reason = job->missing_reason;
    view->scene_number = job->scene_number;
    bool has_cursor = carry_lanes(view, &old);
    if (view->timeline.lanes.count == 0)
        return;

    struct span range = view->timeline.range;
    view->chosen = *chosen;
    measure_labels(view, &app->look);
    if (has_new_range) {
        view->cursor_ms = (range.start_ms + range.stop_ms) / 2;
        view->is_selecting = false;
    }
    sight_show(view, has_new_range ? range : was_whole ? view->timeline.extent : view->window);
    if (!has_cursor)
        start_on_busiest(view);
    if (is_first && app->resolved.display.frame && !app->key_job.type)
        timeline_open_on(app, app->resolved.display.frame);
    warnings_announce(app, &view->timeline.warnings, WARNING_PLAIN);
}

static void release_lanes(void *data)
{
    timeline_free(&((struct lanes_job *)data)->timeline);
}

static const struct job_type lanes_job = { "laying out the lanes", make_lanes, adopt_lanes,
                                           release_lanes };

static struct worker_job need_lanes(struct app *app, void *state)
{
    struct timeline_view *view = state;
    if (view->scene_number == app->scene_number)
        return (struct worker_job){ 0 };
    struct lanes_job *job = allocate(1, sizeof *job);
    *job = (struct lanes_job){ view, .scene_number = app->scene_number };
    return (struct worker_job){ &lanes_job, job };
}

/* The bounds get no more places than a thousandth of the span needs. */
static void set_range(struct query_selection *selection, struct span span)
{
    double length_ms = span.stop_ms - span.start_ms;
    double scale = length_ms > 0 ? fmin(fmax(pow(10, ceil(3 - log10(length_ms))), 1), 1e6) : 1e3;

    selection->start_ms = (struct optional){ true, fmax(round(span.start_ms * scale), 0) / scale };
    selection->end_ms = (struct optional){ true, fmax(round(span.stop_ms * scale), 0) / scale };
}

/* Finds the frame of the box under the cursor. */
static bool frame_at_cursor(const struct timeline_view *view, struct frame *frame)
{
    struct time_box box;
    if (sight_lane(view)->kind != LANE_THREAD || !sight_box(view, &box))
        return false;
    *frame = timeline_frame(&view->timeline, box.node);
    return true;
}

/* A tree of CPU samples would lack a wait that was selected here, so it takes the lanes' source. */
static void use_span(struct app *app, struct timeline_view *view)
{
    const char *source = view->timeline.source;
    struct options options = app->options;
    struct goal goal = { .kind = GOAL_HOT_PATH };
    struct frame frame;

    set_range(&options.query.selection, sight_span(view));
    if (strcmp(source, "thread-time") == 0 && strcmp(app->scene->result->source, "cpu") == 0)
        options.query.selection.source.name = "thread-time";
    if (frame_at_cursor(view, &frame))
        goal = (struct goal){ .kind = GOAL_NAME, .name = arena_text(&app->arena, frame.name) };
    view->is_selecting = false;
    app_go(app, &options, VIEW_TREE, goal);
}

static void set_folds(struct timeline_view *view, enum action action)
{
    bool *own = &view->is_open[view->cursor.lane];
    bool opens =
        action == ACTION_ENTER ? !*own : action == ACTION_EXPAND || action == ACTION_EXPAND_ALL;

    if (action == ACTION_EXPAND_ALL || action == ACTION_COLLAPSE_ALL)
        memset(view->is_open, opens, view->timeline.lanes.count * sizeof *own);
    *own = opens;
    if (opens) {
        /* As much of the chart as fits comes into sight. */
        uint32_t row = view->cursor.row;
        view->cursor.row = (uint32_t)MAX(view->area.height - 1, 1);
        sight_scroll(view);
        view->cursor.row = row;
    } else {
        view->cursor.row = 0;
        view->top = (struct lane_row){ 0 };
    }
}

static void go_to_frame(struct app *app, const struct pane *pane, const struct entry *entry)
{
    (void)pane;
    app_go(app, &app->options, VIEW_TREE,
           (struct goal){ .kind = GOAL_NAME, .name = arena_text(&app->arena, entry->value) });
}

static void show_stack(struct app *app, const struct timeline_view *view, uint32_t node)
{
    const struct timeline *timeline = &view->timeline;
    struct pane *pane = pane_new("Details", "Enter go to frame  y copy", ACTION_DETAILS);
    struct page *page = &pane->page;
    struct buffer text = { 0 };

    lane_add_label(&text, view, view->cursor.lane);
    page_add_heading(page,
                     arena_format(&page->arena, "Stack of %s at %s ms, innermost first",
                                  buffer_text(&text),
                                  time_to_step(view->cursor_ms, sight_grid(view).cell_ms).text));
    for (; node != 0; node = timeline->ancestry[node].caller) {
        struct frame frame = timeline_frame(timeline, node);
        buffer_truncate(&text, 0);
        name_add(&text, &frame, app->resolved.display.names);
        page_add(page, (struct entry){ .depth = 1,
                                       .text = buffer_text(&text),
                                       .value = arena_text(&page->arena, frame.name) });
    }
    buffer_free(&text);
    pane->choose = go_to_frame;
    pane_show(app, pane);
}

/* Returns false unless the cursor is on a frame, or for `o` on a thread. */
static bool act_on_frame(struct app *app, const struct timeline_view *view, enum action action)
{
    struct options options = app->options;
    struct texts *patterns =
        action == ACTION_THROUGH ? &options.query.filters.through : &options.query.filters.drop;
    struct frame frame;

    if (!frame_at_cursor(view, &frame)) {
        if (action != ACTION_THROUGH || sight_lane(view)->tid == NO_ID)
            return false;
        options.query.selection.threads =
            texts_with(&app->arena, (struct texts){ 0 },
                       arena_format(&app->arena, "%" PRId64, sight_lane(view)->tid));
        app_edit(app, &options);
    } else if (action == ACTION_SEARCH_FRAME) {
        search_for_name(app, frame.name);
    } else if (action == ACTION_SOURCE || action == ACTION_EDIT) {
        source_open_frame(app, &frame, NULL, action);
    } else {
        *patterns = texts_with(&app->arena, *patterns, pattern_of_frame(&app->arena, &frame));
        app_edit(app, &options);
    }
    return true;
}

static bool act_in_timeline(struct app *app, void *state, enum action action)
{
    struct timeline_view *view = state;
    bool was_selecting = view->is_selecting;

    if (view->timeline.lanes.count == 0)
        return false;
    switch (action) {
    case ACTION_TOGGLE:
        view->anchor = sight_span(view);
        view->is_selecting = !was_selecting;
        return true;
    case ACTION_CANCEL:
        view->is_selecting = false;
        return was_selecting;
    case ACTION_ENTER:
        if (was_selecting || sight_row(view) > 0)
            use_span(app, view);
        else
            set_folds(view, action);
        return true;
    case ACTION_EXPAND:
    case ACTION_COLLAPSE:
    case ACTION_EXPAND_ALL:
    case ACTION_COLLAPSE_ALL:
        set_folds(view, action);
        return true;
    case ACTION_DETAILS:
    case ACTION_COPY_STACK:
        if (sight_node(view))
            show_stack(app, view, sight_node(view));
        return sight_node(view) != 0;
    case ACTION_THROUGH:
    case ACTION_DROP:
    case ACTION_SEARCH_FRAME:
    case ACTION_SOURCE:
    case ACTION_EDIT:
        return act_on_frame(app, view, action);
    case ACTION_SHOW_IN_TIME:
        return true;
    default:
        return sight_move(view, action);
    }
}

static bool click_lane(const struct view_context *context, void *state, int row, int column)
{
    (void)context;
    struct timeline_view *view = state;
    struct lane_row was_at = view->cursor, at = view->top;
    int was_in = sight_column(view, view->cursor_ms);
    int64_t below = row - view->area.top;

    if (view->timeline.lanes.count == 0 || below < -1 || below >= view->area.height)
        return false;
    column = MIN(column - sight_left(view), sight_grid(view).columns - 1);
    if (column >= 0 && column != was_in)
        view->cursor_ms = view->window.start_ms + (column + 0.5) * sight_grid(view).cell_ms;
    for (; below >= 0 && at.lane < view->timeline.lanes.count;
         at = (struct lane_row){ at.lane + 1, 0 }) {
        int64_t levels = MAX((int64_t)sight_levels(view, at.lane) - at.row, 0);
        if (below <= levels) {
            view->cursor = (struct lane_row){ at.lane, below ? (uint32_t)below + at.row : 0 };
            return (column < 0 || column == was_in) && was_at.lane == view->cursor.lane &&
                   was_at.row == view->cursor.row;
        }
        below -= levels + 1;
    }
    return false;
}

/* The window stands in for the range, and the cursor's frame unfolds its lane. */
static void state_sight(struct app *app, void *state, struct options *options)
{
    const struct timeline_view *view = state;
    struct frame frame;

    if (view->timeline.lanes.count == 0)
        return;
    if (!sight_is_whole(view))
        set_range(&options->query.selection, view->window);
    options->display.frame =
        frame_at_cursor(view, &frame) ? arena_text(&app->arena, frame.name) : NULL;
}

static enum axis_use own_axis(const void *state)
{
    (void)state;
    return AXIS_OF_VIEW;
}

static void release_timeline(void *state)
{
    struct timeline_view *view = state;
    timeline_free(&view->timeline);
    free(view->is_open);
}

const struct view timeline_view = {
    .name = "timeline",
    .hints = "+/- zoom  h/l H/L move  Enter open  Space select  z fit  Z all  ] next  / search  "
             "d stack  f filter",
    .keys = KEYS_TIMELINE,
    .is_never_inverted = true,
    .state_size = sizeof(struct timeline_view),
    .draw = timeline_draw,
    .describe = timeline_describe,
    .axis = own_axis,
    .click = click_lane,
    .need = need_lanes,
    .act = act_in_timeline,
    .find = timeline_find,
    .add_options = state_sight,
    .release = release_timeline,
};
