/* Takes the Timeline to a frame, to a row of another table, or to a match of the search. */
#include "tui/views/timeline_view.h"

#include "tui/app/app.h"

#include <math.h>

/* A moment is shown in at most this share of the trace. */
enum { PARTS_AROUND_MOMENT = 32 };

struct locate_job {
    struct timeline_view *view;
    struct time_target target;
    bool fits; /* the window is to fit what is found */
    size_t spans; /* how many the target's span was chosen from */
    struct time_place place;
    size_t count;
};

static bool locate(void *data, const struct work *work)
{
    struct locate_job *job = data;
    const struct timeline *timeline = &job->view->timeline;
    return timeline->lanes.count == 0 || timeline_locate(timeline, &job->target, &job->place,
                                                         &job->count, work->progress, work->error);
}

/* The cursor goes to the innermost frame that the thread was in. */
static void show_moment(struct timeline_view *view, double time_ms, bool is_on_thread)
{
    struct span all = view->timeline.extent;
    double half_ms = fmin((all.stop_ms - all.start_ms) / PARTS_AROUND_MOMENT,
                          view->window.stop_ms - view->window.start_ms) /
                     2;

    view->cursor_ms = time_ms;
    sight_show(view, (struct span){ time_ms - half_ms, time_ms + half_ms });
    if (!is_on_thread || !sight_node(view))
        return;
    /* The stack must be that of the moment, and not the usual one of a whole column. */
    struct cover cover =
        timeline_cover(&view->timeline, sight_lane(view), (struct span){ time_ms, time_ms });
    if (cover.first < cover.end) {
        const struct time_slice *slice = &view->timeline.slices.items[cover.first];
        sight_reveal(view, (struct span){ slice->start_ms, slice->end_ms }, false);
        sight_go_to(view, time_ms);
    }
    view->cursor.row = view->timeline.ancestry[sight_node(view)].depth;
}

static void tell_of_miss(struct app *app, const struct time_target *target)
{
    if (target->pattern)
        app_say(app, STYLE_HOT, "Nothing here matches %s.", target->pattern);
    else if (isnan(target->span.start_ms))
        app_say(app, STYLE_HOT, "No lane has that. Idle time is hidden until I shows it.");
    else if (target->tid != NO_ID)
        app_say(app, STYLE_HOT, "This is its time, but its thread has no samples to show.");
}

static void go_to_place(void *data, struct app *app)
{
    const struct locate_job *job = data;
    const struct time_target *target = &job->target;
    struct timeline_view *view = job->view;
    bool has_time = !isnan(target->span.start_ms);
    bool has_lane = job->count > 0 && (job->place.row > 0 || target->tid != NO_ID || !has_time);
    struct span span = has_time ? target->span : job->place.span;

    if (view->timeline.lanes.count == 0 ||
        (target->pattern && target->pattern != app->search.pattern))
        return;
    if (job->count == 0 && (job->fits || target->pattern))
        tell_of_miss(app, target);
    if (has_lane) {
        view->cursor = (struct lane_row){ job->place.lane, job->place.row };
        view->is_open[job->place.lane] = true;
    }
    if (!has_lane && !has_time)
        return;
    if (span.stop_ms > span.start_ms)
        sight_reveal(view, span, job->fits);
    else
        show_moment(view, span.start_ms, has_lane && job->place.row == 0);
    if (has_time && job->place.row > 0)
        sight_reveal(view, job->place.span, false);
    view->anchor = span;
    view->is_selecting = has_time && job->place.row == 0 && span.stop_ms > span.start_ms;

    size_t among = has_time ? job->spans : job->place.row > 0 ? job->count : 0;
    if (job->fits && among > 1 && app->message.size == 0)
        app_say(app, STYLE_PLAIN, "This is the %s of %s%s.",
                span.stop_ms > span.start_ms ? "longest" : "first",
                number_grouped((double)among, 0).text,
                target->name && target->kind == LANE_THREAD
                    ? "; # and then n step through that name"
                    : "");
}

static const struct job_type locate_job = { "searching", locate, go_to_place, NULL };

static struct locate_job *new_job(struct app *app, struct time_target target, bool fits)
{
    struct locate_job *job = allocate(1, sizeof *job);
    *job = (struct locate_job){ app->views[VIEW_TIMELINE].state, target, .fits = fits };
    return job;
}

static void show(struct app *app, struct locate_job *job)
{
    app_go(app, &app->options, VIEW_TIMELINE, (struct goal){ 0 });
    app_run_key_job(app, &locate_job, job);
}

void timeline_open_on(struct app *app, const char *frame)
{
    struct time_target target = time_target_none();
    target.name = frame;
    app_run_key_job(app, &locate_job, new_job(app, target, false));
}

bool timeline_find(struct app *app, void *state, int step)
{
    const struct timeline_view *view = state;
    struct time_target target = time_target_none();
    struct time_box box;

    if (view->timeline.lanes.count == 0)
        return false;
    target.pattern = app->search.pattern;
    target.step = step;
    target.from = (struct time_place){ view->cursor.lane,
                                       sight_row(view),
                                       { view->cursor_ms, view->cursor_ms } };
    if (sight_box(view, &box) && !box.has_gaps)
        target.from.span = box.span;
    search_run_scan(app, &locate_job, new_job(app, target, false));
    return true;
}

/* In a list, a row stands for every frame of its name; in a tree, for one path on one thread. */
void timeline_show_frame(struct app *app)
{
    const struct scene *scene = app->scene;
    const struct tree *tree = scene->tree;
    uint32_t own = app->cursor.node;
    bool is_path =
        (app->view == VIEW_TREE || app->view == VIEW_FLAME) && !app->scene_query.query.shape.invert;
    struct time_target target = time_target_none();
    size_t count = 0;

    for (uint32_t node = tree->parent[own]; is_path && node != 0; node = tree->parent[node])
        count += !tree_is_owner(tree, node);
    const char **callers = arena_allocate(&app->arena, count, sizeof *callers);
    target.callers = (struct texts){ callers, count };
    target.has_callers = is_path;
    for (uint32_t node = own; node != 0; node = is_path ? tree->parent[node] : 0) {
        struct frame frame = scene_frame(scene, node);
        if (frame_kind_is_owner(frame.kind))
            *(frame.kind == FRAME_THREAD ? &target.tid : &target.pid) =
                frame.id < 0 ? NO_ID : frame.id;
        else
            *(node == own ? &target.name : &callers[--count]) = arena_text(&app->arena, frame.name);
    }
    if (is_path && tree->call && target.name)
        target.call = tree->call[own];
    show(app, new_job(app, target, true));
}

static enum lane_kind kind_of_table(const char *name)
{
    return strcmp(name, "gcs") == 0          ? LANE_GC
           : strcmp(name, "regions") == 0    ? LANE_REGIONS
           : strcmp(name, "operations") == 0 ? LANE_OPERATIONS
                                             : LANE_THREAD;
}

/* A row without spans is found by its first frame; or in a band, by its name. */
static void read_cells(struct app *app, const struct table_rows *rows, uint64_t place,
                       struct time_target *target)
{
    const struct table_layout *layout = &rows->table->layout;
    struct arena arena = { 0 };

    for (size_t i = 0; i < layout->column_count; i++) {
        const struct column *column = &layout->columns[i];
        struct cell cell = table_rows_cell(rows, place, i, &arena);
        const char *name = cell.frame && !frame_kind_is_owner(cell.frame->kind) ? cell.frame->name
                           : target->kind == LANE_OPERATIONS && column->traits & IS_NAME ? cell.text
                                                                                         : NULL;
        if (column->key && strcmp(column->key, "thread") == 0 && cell.kind == CELL_INTEGER)
            target->tid = cell.integer;
        if (name && !target->name && isnan(target->span.start_ms))
            target->name = arena_text(&app->arena, name);
    }
    arena_free(&arena);
}

/* A counter's place is where it was highest. */
static struct span peak_of(struct series series)
{
    struct point peak = { NAN, -INFINITY };
    for (size_t i = 0; i < series.count; i++)
        peak = series.points[i].value > peak.value ? series.points[i] : peak;
    return (struct span){ peak.time_ms, peak.time_ms };
}

void timeline_show_row(struct app *app, const struct table_rows *rows, uint64_t place)
{
    const struct table_type *type = rows->table->type;
    struct time_target target = time_target_none();
    struct arena arena = { 0 };
    struct spans spans = type->spans ? table_rows_spans(rows, place, &arena) : (struct spans){ 0 };

    target.kind = kind_of_table(type->name);
    for (size_t i = 0; i < spans.count; i++)
        if (!(spans.items[i].stop_ms - spans.items[i].start_ms <=
              target.span.stop_ms - target.span.start_ms))
            target.span = spans.items[i];
    arena_free(&arena);
    if (type->chart && !type->spans)
        target.span = peak_of(type->chart(rows->table, table_rows_row(rows, place)).series);
    read_cells(app, rows, place, &target);
    if (strcmp(type->name, "frames") == 0)
        target.call = (uint32_t)table_rows_key(rows, place);
    if (isnan(target.span.start_ms) && !target.name && target.tid == NO_ID) {
        app_say(app, STYLE_HOT, "This row has no place in time.");
        return;
    }
    struct locate_job *job = new_job(app, target, true);
    job->spans = spans.count;
    show(app, job);
}
