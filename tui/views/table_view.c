/* The keys and jobs of a table's view. table_rows.c holds its rows, and table_draw.c draws them. */
#include "tui/views/table_view.h"

#include "tui/app/app.h"
#include "tui/panes/panes.h"
#include "tui/views/rows.h"
#include "tui/views/timeline_view.h"

enum { SCREENS_AROUND = 3 };

struct table_view {
    const struct table_type *type;
    struct table_rows rows;
    unsigned scene_number, order; /* that the rows were made for */
    struct list list;
    struct table_widths widths;
    /* A filter took this row from under the cursor, which goes back to it if it returns. */
    bool has_lost_row;
    uint64_t lost_key;
};

const struct table_type *table_shown_for(const struct table_type *type, const struct scene *scene)
{
    return type->view.for_calls && scene_is_calls(scene) ? type->view.for_calls : type;
}

const char *const *table_view_orders(const void *state)
{
    const struct table_view *view = state;
    return view->rows.table ? view->rows.table->view_orders : view->type->orders;
}

/* Rows that are frames borrow from their scene. Others stay in sight until new ones are made. */
static bool has_rows(const struct view_context *context, const struct table_view *view)
{
    return view->rows.table && (!view->type->node || view->scene_number == context->scene_number);
}

static uint64_t cursor_place(const struct table_view *view)
{
    return place_in_list(&view->list, view->list.cursor);
}

static bool is_on_row(const struct table_view *view)
{
    return !list_is_empty(&view->list) && table_rows_has(&view->rows, cursor_place(view));
}

static bool is_same_name(const struct scene *scene, uint32_t a, uint32_t b)
{
    return a && b && scene_name_hash(scene, a) == scene_name_hash(scene, b);
}

/* For rows that are frames: puts the list's cursor on the name that the tree's cursor has. */
static void follow_tree_cursor(const struct view_context *context, void *state)
{
    struct table_view *view = state;
    uint32_t node = context->cursor->node;
    list_set_count(&view->list, has_rows(context, view) ? view->rows.count : 0);
    if (list_is_empty(&view->list) ||
        (node == 0 && table_rows_node(&view->rows, view->list.cursor) == 0))
        return;

    /* The end of the largest change may have changed only in its callees, and so rank last. */
    bool is_code = node && !tree_is_owner(context->scene->tree, node) &&
                   !(context->scene->baseline.total && !context->is_update &&
                     node == cursor_opening_node(context->scene));
    for (uint64_t place = 0; is_code && place < view->list.count; place++) {
        if (!is_same_name(context->scene, table_rows_node(&view->rows, place), node))
            continue;
        if (place != view->list.cursor && !context->is_update)
            view->list.offset = (int)MIN(place, (uint64_t)LINES);
        view->list.cursor = place;
        return;
    }
    view->list.cursor = 0;
    context->cursor->node = table_rows_node(&view->rows, 0);
}

static void note_move(const struct view_context *context, void *state)
{
    struct table_view *view = state;
    view->has_lost_row = false;
    if (!view->type->node || !is_on_row(view))
        return;
    uint32_t node = table_rows_node(&view->rows, cursor_place(view));
    if (is_same_name(context->scene, node, context->cursor->node))
        return;
    context->cursor->node = 0;
    cursor_set(context->cursor, node);
}

/* A row that was there before keeps its fold. A new one starts as its table says. */
static void carry_folds(struct table_rows *rows, const struct table_rows *old)
{
    struct map was_open = { 0 };
    for (uint32_t node = 1; node < old->foldout.count; node++)
        if (foldout_has_children(&old->foldout, node))
            map_put(&was_open, old->keys.items[node - 1], foldout_is_open(&old->foldout, node));
    for (uint32_t node = 1; node < rows->foldout.count; node++) {
        if (!foldout_has_children(&rows->foldout, node))
            continue;
        uint32_t known = map_get(&was_open, rows->keys.items[node - 1]);
        if (known != NONE
                ? known
                : table_row_traits(rows->table, table_rows_row(rows, node - 1)) & ROW_STARTS_OPEN)
            foldout_fold(&rows->foldout, node, FOLD_OPEN);
    }
    map_free(&was_open);
}

/* Returns the new place of an old row, or else of the nearest row above it that is still there. */
static uint64_t nearest_kept(const struct table_rows *rows, const struct table_rows *old,
                             uint64_t place)
{
    for (;;) {
        uint64_t found = table_rows_find_key(rows, old->keys.items[place]);
        if (found != NO_ROW || old->foldout.count == 0 || old->foldout.parent[place + 1] == 0)
            return found;
        place = old->foldout.parent[place + 1] - 1;
    }
}

/* `was_at` is the cursor's place among the old rows, or NO_ROW. */
static void carry_cursor(struct table_view *view, const struct table_rows *old, uint64_t was_at,
                         bool is_reordered)
{
    struct table_rows *rows = &view->rows;
    uint64_t place = view->has_lost_row ? table_rows_find_key(rows, view->lost_key) : NO_ROW;
    view->has_lost_row &= place == NO_ROW;
    if (place == NO_ROW && was_at < old->keys.count) {
        place = nearest_kept(rows, old, was_at);
        if (place == NO_ROW && !view->has_lost_row) {
            view->has_lost_row = true;
            view->lost_key = old->keys.items[was_at];
        }
    }
    /* Whoever sorts wants to see what comes first now, and whoever splits a row its new parts. */
    if (place == NO_ROW || (is_reordered && !view->list.foldout))
        return;
    if (is_reordered)
        foldout_fold(&rows->foldout, (uint32_t)place + 1, FOLD_OPEN);
    list_place(&view->list, place + (view->list.foldout != NULL), true);
}

struct build_job {
    struct table_view *view;
    const struct scene *scene;
    unsigned scene_number;
    struct table_rows rows;
    /* In a scanned table, the cursor goes to the row of this key, and a window is read there. */
    uint64_t key, place, reach;
};

static bool build_rows(void *data, const struct work *work)
{
    struct build_job *job = data;
    struct table_rows *rows = &job->rows;
    if (!table_rows_make(rows, table_shown_for(job->view->type, job->scene), job->scene, work))
        return false;
    if (rows->count == 0 || !rows->table->is_scanned)
        return true;
    job->place = MIN(table_rows_find_key(rows, job->key), rows->count - 1);
    return table_rows_read_window(rows, job->place, job->reach, &rows->window, work);
}

static void adopt_rows(void *data, struct app *app)
{
    struct build_job *job = data;
    struct table_view *view = job->view;
    struct view_context context = app_view_context(app);
    uint64_t was_at = list_is_empty(&view->list) ? NO_ROW : cursor_place(view);
    struct options asked = { .display = job->rows.table->request.display };
    unsigned order = (unsigned)view_order(job->rows.table->view_orders, &asked);
    bool is_reordered = view->rows.table && view->order != order;
    bool is_same_scene = view->scene_number == job->scene_number;
    struct table_rows old = view->rows;
    view->rows = job->rows;
    job->rows = old;
    view->scene_number = job->scene_number;
    view->order = order;
    bool keeps_scroll = old.table && table_columns_with(old.table, SCROLLS) ==
                                         table_columns_with(view->rows.table, SCROLLS);
    view->widths = (struct table_widths){ .scrolled = keeps_scroll ? view->widths.scrolled : 0 };

    view->list.cursor = job->place;
    list_set_count(&view->list, view->rows.count);
    if (view->rows.count > 0 && view->rows.foldout.count > 0) {
        carry_folds(&view->rows, &old);
        list_set_foldout(&view->list, &view->rows.foldout);
    }
    if (app_view(app)->state != view)
        return;
    if (view->type->node && is_reordered && is_same_scene)
        note_move(&context, view);
    else if (view->type->node)
        follow_tree_cursor(&context, view);
    else if (!view->rows.table->is_scanned)
        carry_cursor(view, &old, was_at, is_reordered);
    if (!view->type->node && view->rows.count > 0)
        warnings_announce(app, &view->rows.table->warnings, WARNING_NOTE);
}

static void release_build(void *data)
{
    table_rows_free(&((struct build_job *)data)->rows);
}

static const struct job_type build_job = { "listing", build_rows, adopt_rows, release_build };

struct window_job {
    struct table_view *view;
    uint64_t place, reach;
    struct table_window window;
};

static bool read_window(void *data, const struct work *work)
{
    struct window_job *job = data;
    return table_rows_read_window(&job->view->rows, job->place, job->reach, &job->window, work);
}

static void adopt_window(void *data, struct app *app)
{
    (void)app;
    struct window_job *job = data;
    struct table_window old = job->view->rows.window;
    job->view->rows.window = job->window;
    job->window = old;
}

static void release_window(void *data)
{
    table_window_free(&((struct window_job *)data)->window);
}

static const struct job_type window_job = { "reading", read_window, adopt_window, release_window };

static bool covers_screen(const struct table_view *view)
{
    uint64_t cursor = view->list.cursor, screen = (uint64_t)LINES;
    return list_is_empty(&view->list) || !view->rows.table->is_scanned ||
           (table_rows_has(&view->rows, cursor - MIN(cursor, screen)) &&
            table_rows_has(&view->rows, MIN(cursor + screen, view->list.count - 1)));
}

static struct worker_job need_rows(struct app *app, void *state)
{
    struct table_view *view = state;
    unsigned order = (unsigned)view_order(table_view_orders(view), &app->resolved);
    uint64_t reach = SCREENS_AROUND * (uint64_t)LINES;
    if (view->scene_number != app->scene_number || view->order != order) {
        bool has_key =
            is_on_row(view) && view->rows.table->is_scanned && view->order == order && order == 0;
        struct build_job *job = allocate(1, sizeof *job);
        *job =
            (struct build_job){ view, app->scene, app->scene_number,
                                .key = has_key ? table_rows_key(&view->rows, view->list.cursor) : 0,
                                .reach = reach };
        return (struct worker_job){ &build_job, job };
    }
    if (covers_screen(view))
        return (struct worker_job){ 0 };
    struct window_job *job = allocate(1, sizeof *job);
    *job = (struct window_job){ view, view->list.cursor, .reach = reach };
    return (struct worker_job){ &window_job, job };
}

static void explain_no_rows(const struct view_context *context, const struct table_view *view,
                            struct area area)
{
    const struct table_rows *rows = &view->rows;
    const struct table_type *type = view->type;
    if (rows->missing_reason) {
        struct buffer text = { 0 };
        buffer_format(&text, "%s Press 1 for the tree.", rows->missing_reason);
        area_explain(context->look, &area, buffer_text(&text));
        buffer_free(&text);
        rows_explain_causes(context, area, &rows->table->warnings);
    } else if (!type->node || !rows_explain_empty_scene(context, area)) {
        rows_explain_nothing(context, area, type->view.things ? type->view.things : type->name,
                             context->is_filtered, &rows->table->warnings);
    }
}

static void draw_rows(const struct view_context *context, void *state, struct area area)
{
    struct table_view *view = state;
    if (!has_rows(context, view))
        rows_explain_wait(context, area, view->type->node ? "Ranking the names" : "Listing");
    else if (list_is_empty(&view->list))
        explain_no_rows(context, view, area);
    else
        table_draw(context, &view->rows, &view->list, &view->widths, area);
}

static void describe_row(const struct view_context *context, void *state, struct line *line)
{
    const struct table_view *view = state;
    if (view->type->node && context->cursor->node)
        rows_describe_cursor(context, state, line);
    else if (has_rows(context, view) && is_on_row(view))
        table_describe(&view->rows, cursor_place(view), line);
}

static void add_row_times(const struct view_context *context, void *state, struct strip *strip)
{
    const struct table_view *view = state;
    struct arena arena = { 0 };
    if (has_rows(context, view) && is_on_row(view))
        strip_add_spans(strip, table_rows_spans(&view->rows, cursor_place(view), &arena));
    arena_free(&arena);
}

static enum axis_use axis_of_rows(const void *state)
{
    const struct table_rows *rows = &((const struct table_view *)state)->rows;
    for (size_t i = 0; rows->count > 0 && i < rows->table->layout.column_count; i++)
        if (rows->table->layout.columns[i].type == COLUMN_SPANS)
            return AXIS_OF_COLUMN;
    return rows->count > 0 && rows->table->type->chart ? AXIS_OF_CHART : AXIS_FREE;
}

/* A key's job waits for its turn, and the rows may be made anew meanwhile. */
struct details_job {
    struct pane *pane;
    const struct table_rows *rows;
    uint64_t place, key;
};

/* The pane names the source that has the stack, and an entry's number is its call. */
static void go_to_frame(struct app *app, const struct pane *pane, const struct entry *entry)
{
    struct options options = app->options;
    struct goal goal = { entry->number == NONE ? GOAL_NAME : GOAL_CALL,
                         arena_text(&app->arena, entry->value), entry->number };
    if (strcmp(app->scene->result->source, pane->source) != 0)
        options.query.selection.source.name = pane->source;
    app_go(app, &options, VIEW_TREE, goal);
}

static struct pane *pane_of(const struct details *details)
{
    struct pane *pane = pane_new(
        details->title, details->source ? "Enter go to frame  y copy" : "y copy", ACTION_DETAILS);
    struct page *page = &pane->page;
    pane->choose = go_to_frame;
    pane->source = details->source;
    for (size_t i = 0; i < details->lines.count; i++) {
        const struct detail *line = &details->lines.items[i];
        if (!line->label && !line->is_frame)
            page_add_heading(page, line->text);
        else
            page_add(page,
                     (struct entry){ 1, line->label, line->text, .number = line->call,
                                     .value = line->frame ? arena_text(&page->arena, line->frame)
                                                          : NULL });
    }
    return pane;
}

static bool read_details(void *data, const struct work *work)
{
    struct details_job *job = data;
    const struct table_rows *rows = job->rows;
    bool is_in_place = job->place < rows->keys.count && rows->keys.items[job->place] == job->key;
    uint64_t place = is_in_place ? job->place : table_rows_find_key(rows, job->key);
    if (place >= rows->count)
        return FAIL(work->error, ERROR_USAGE, "that row is no longer in the list");

    struct details details = { "Details", .names = work->options->display.names };
    bool ok = (rows->table->type->details ? rows->table->type->details : table_list_cells)(
        rows->table, table_rows_row(rows, place), &details, work->progress, work->error);
    if (ok)
        job->pane = pane_of(&details);
    details_free(&details);
    return ok;
}

static const struct job_type details_job = { "reading the details", read_details, pane_job_finish,
                                             pane_job_release };

bool table_view_key(const void *state, uint64_t *key)
{
    const struct table_view *view = state;
    if (is_on_row(view))
        *key = table_rows_key(&view->rows, cursor_place(view));
    return is_on_row(view);
}

struct worker_job table_view_details(const void *state)
{
    const struct table_view *view = state;
    uint64_t place = cursor_place(view);
    struct details_job *job = allocate(1, sizeof *job);
    *job = (struct details_job){ NULL, &view->rows, place, table_rows_key(&view->rows, place) };
    return (struct worker_job){ &details_job, job };
}

/* Returns false for a row that has no details of its own. */
static bool show_details(struct app *app, const struct table_view *view)
{
    const struct table_type *type = view->rows.table->type;
    if (type->node && !type->details)
        return false;
    app_run_key_job(app, &details_job, table_view_details(view).data);
    return true;
}

/* Returns the name of the cursor's row, or NULL. It is the last of the names that are shown. */
static const char *name_at_cursor(const struct table_view *view, struct arena *arena)
{
    uint32_t names = table_columns_with(view->rows.table, IS_NAME);
    size_t column = (size_t)__builtin_ctz(names);
    for (size_t i = column; i < view->rows.table->layout.column_count; i++)
        if (names >> i & 1 && view->rows.table->layout.columns[i].title)
            column = i;
    const char *name = table_rows_cell(&view->rows, cursor_place(view), column, arena).text;
    return name ? arena_text(arena, name) : NULL;
}

/* Returns false if `lead`, which may be NULL, has no such query behind the cursor's row. */
static bool drill_by(struct app *app, const struct table_view *view, enum drill_kind kind,
                     bool (*lead)(const struct table *, uint64_t, struct drill *))
{
    const struct table *table = view->rows.table;
    uint64_t place = cursor_place(view);
    struct options options = app->options;
    struct drill drill = { kind,
                           name_at_cursor(view, &app->arena),
                           table_rows_key(&view->rows, place),
                           &app->arena,
                           &options.query,
                           &options.display,
                           .call = NONE };
    struct error error;
    enum view_id target = app->view;
    if (!lead || !lead(table, table_rows_row(&view->rows, place), &drill))
        return false;

    struct goal goal = { GOAL_NONE, drill.frame, drill.call };
    if (drill.refusal || (drill.view && !view_named(drill.view, &target, &error))) {
        app_say(app, STYLE_HOT, "%s", drill.refusal ? drill.refusal : error.message);
        return true;
    }
    if (drill.view && app->views[target].shows_frames)
        goal.kind = drill.frame ? GOAL_NAME : drill.call != NONE ? GOAL_CALL : GOAL_HOT_PATH;
    app_go(app, &options, target, goal);
    return true;
}

bool table_view_function(const void *state, struct arena *arena, struct frame *function,
                         const char **source)
{
    const struct table_view *view = state;
    const struct table *table = view->rows.table;
    *source = table->stacks == STACKS_OF_EXCEPTIONS ? "exceptions" : NULL;
    for (size_t i = 0; i < table->layout.column_count; i++) {
        const struct frame *frame =
            table_rows_cell(&view->rows, cursor_place(view), i, arena).frame;
        if (frame && frame->kind == FRAME_CODE) {
            *function = *frame;
            return true;
        }
    }
    return false;
}

/* Returns false if none of the row's cells is a function. */
static bool open_source(struct app *app, const struct table_view *view, enum action action)
{
    struct arena arena = { 0 };
    struct frame function;
    const char *source;
    bool is_found = table_view_function(view, &arena, &function, &source);
    if (is_found)
        source_open_frame(app, &function, source, action);
    arena_free(&arena);
    return is_found;
}

static bool drill_down(struct app *app, const struct table_view *view, enum drill_kind kind)
{
    return drill_by(app, view, kind, view->rows.table->type->drill);
}

static void open_row(struct app *app, const struct table_view *view)
{
    uint32_t node = table_rows_node(&view->rows, cursor_place(view));
    if ((view->type->needs_lines && !view->type->details &&
         open_source(app, view, ACTION_SOURCE)) ||
        drill_down(app, view, DRILL_OPEN) || (!node && show_details(app, view)))
        return;
    if (node) {
        cursor_set(&app->cursor, node);
        app_show_view(app, VIEW_TREE);
    } else {
        app_say(app, STYLE_HOT, "This row has no frame in the tree.");
    }
}

/* A table that takes --count, and does not nest, collapses into its groups. */
static bool change_count(struct app *app, const struct table_type *type, enum action action)
{
    struct options options = app->options;
    options.display.count = action == ACTION_COLLAPSE || action == ACTION_COLLAPSE_ALL;
    if (!(type->options & OPTIONS_COUNT) || type->parent ||
        !(options.display.count || action == ACTION_EXPAND || action == ACTION_EXPAND_ALL))
        return false;
    if (options.display.count != app->options.display.count)
        app_edit(app, &options);
    return true;
}

static bool search_for_row(struct app *app, const struct table_view *view)
{
    const char *name = name_at_cursor(view, &app->arena);
    if (name)
        search_for_name(app, name);
    return name != NULL;
}

/* What is left undone for a row that is a frame, the keys of all views then do. */
static bool act_on_row(struct app *app, void *state, enum action action)
{
    struct table_view *view = state;
    if (change_count(app, view->type, action))
        return true;
    if (!is_on_row(view))
        return false;
    bool is_frame = table_rows_node(&view->rows, cursor_place(view)) != 0;
    if ((action == ACTION_LEFT || action == ACTION_RIGHT) &&
        table_columns_with(view->rows.table, SCROLLS)) {
        view->widths.scrolled += action == ACTION_RIGHT && view->widths.has_more;
        view->widths.scrolled -= action == ACTION_LEFT && view->widths.scrolled > 0;
        return true;
    }
    switch (action) {
    case ACTION_RIGHT:
        if (is_frame)
            app_show_view(app, VIEW_CALLERS);
        else if (!view->list.foldout)
            open_row(app, view);
        return !view->list.foldout;
    case ACTION_ENTER:
        open_row(app, view);
        return true;
    case ACTION_THROUGH:
    case ACTION_ZOOM:
        return drill_down(app, view, DRILL_KEEP);
    case ACTION_DROP:
        return drill_down(app, view, DRILL_DROP);
    case ACTION_ENDER:
        return drill_by(app, view, DRILL_OPEN, view->rows.table->type->drill_ender);
    case ACTION_DETAILS:
    case ACTION_COPY_STACK:
        return !is_frame && show_details(app, view);
    case ACTION_SOURCE:
    case ACTION_EDIT:
        return !is_frame && open_source(app, view, action);
    case ACTION_SHOW_IN_TIME:
        if (!is_frame)
            timeline_show_row(app, &view->rows, cursor_place(view));
        return !is_frame;
    case ACTION_SEARCH_FRAME:
        return !is_frame && search_for_row(app, view);
    default:
        return false;
    }
}

static struct list *list_of(const struct view_context *context, void *state)
{
    (void)context;
    return &((struct table_view *)state)->list;
}

struct search_job {
    struct table_view *view;
    const char *pattern;
    int step;
    uint64_t place; /* where it starts, and then what it found, or NO_ROW */
};

static bool scan_for_match(void *data, const struct work *work)
{
    struct search_job *job = data;
    return table_rows_search(&job->view->rows, job->pattern, job->step, &job->place, work);
}

static void go_to_match(void *data, struct app *app)
{
    const struct search_job *job = data;
    if (job->pattern != app->search.pattern)
        return;
    if (job->place < job->view->list.count)
        list_jump(&job->view->list, job->place);
    else
        app_say(app, STYLE_HOT, "Nothing here matches %s.", job->pattern);
}

static const struct job_type search_job = { "searching", scan_for_match, go_to_match, NULL };

struct row_search {
    const struct view_context *context;
    const struct table_view *view;
};

static bool row_is_found(void *data, uint64_t row)
{
    const struct row_search *finding = data;
    const struct view_context *context = finding->context;
    const struct table_rows *rows = &finding->view->rows;
    uint64_t place = place_in_list(&finding->view->list, row);
    uint32_t node = table_rows_node(rows, place);
    return node ? search_hits_frame(context->search, context->scene->tree->frame[node])
                : table_rows_match(rows, place, &context->search->patterns);
}

static bool find_row(struct app *app, void *state, int step)
{
    struct table_view *view = state;
    if (!list_is_empty(&view->list) && view->rows.table->is_scanned) {
        struct search_job *job = allocate(1, sizeof *job);
        *job = (struct search_job){ view, app->search.pattern, step, view->list.cursor };
        search_run_scan(app, &search_job, job);
        return true;
    }
    struct view_context context = app_view_context(app);
    /* Of names that are ranked, the best match is the first. */
    if (step == 0 && view->type->node)
        list_act(&view->list, ACTION_FIRST);
    bool found = list_find(&view->list, step, row_is_found, &(struct row_search){ &context, view });
    note_move(&context, view);
    return found;
}

static void release_view(void *state)
{
    table_rows_free(&((struct table_view *)state)->rows);
}

struct view table_view_open(const struct table_type *type)
{
    static const char *const words_options[WORDS_NONE + 1] = {
        [WORDS_TYPE] = "type", [WORDS_EVENT] = "event", [WORDS_ROWS] = "rows"
    };
    struct table_view *state = allocate(1, sizeof *state);
    state->type = type;
    return (struct view){
        .name = type->name,
        .hints = type->view.hints ? type->view.hints : "Enter open  d details  f filter  / search",
        .words_option =
            type->view.words_option ? type->view.words_option : words_options[type->words],
        .table = type,
        .shows_frames = type->node != NULL,
        .is_never_inverted = type->options & OPTIONS_STACKS,
        .state = state,
        .need = need_rows,
        .update = type->node ? follow_tree_cursor : NULL,
        .draw = draw_rows,
        .describe = describe_row,
        .add_times = type->node    ? rows_add_name_times
                     : type->spans ? add_row_times
                                   : NULL,
        .axis = type->node ? NULL : axis_of_rows,
        .act = act_on_row,
        .list = list_of,
        .moved = note_move,
        .find = find_row,
        .release = release_view,
    };
}
