#include "tui/app/search.h"

#include "options/options.h"
#include "query/filter/matcher.h"
#include "tui/app/app.h"

enum { NODES_PER_CHECK = 1 << 14 };

struct hunt {
    const struct scene *scene;
    struct hits hits;
};

/* Where the cursor was when the prompt opened: each letter searches anew from there. */
struct origin {
    struct anchor anchor;
    uint64_t row;
};

static void hits_free(struct hits *hits)
{
    free(hits->frames);
    free(hits->nodes);
    *hits = (struct hits){ 0 };
}

static bool find_frames(struct hunt *hunt, const struct work *work)
{
    const struct frames *frames = &hunt->scene->tree->frames;
    struct matcher matcher = { 0 };
    bool ok = matcher_init(&matcher, (struct texts){ &hunt->hits.pattern, 1 }, PART_ANY_NAME,
                           work->error);
    hunt->hits.frames = allocate(frames_count(frames), sizeof(bool));
    for (uint32_t frame = 0; ok && frame < frames_count(frames); frame++) {
        hunt->hits.frames[frame] = matcher_matches(&matcher, frames, frame);
        ok = progress_update(work->progress, frame, work->error);
    }
    ok = ok && matcher_ok(&matcher, work->error);
    matcher_free(&matcher);
    return ok;
}

/* A call's values are found as the screen spells them, and its strings also as they are. */
struct value_search {
    struct value_filters *strings;
    struct patterns patterns;
    struct values values;
    struct buffer text;
};

static bool has_value(struct value_search *search, const struct calls *calls, uint32_t call)
{
    if (value_filters_match(search->strings, calls, call))
        return true;
    values_of_call(&search->values, calls, call);
    const struct value *list = search->values.list.items;
    for (uint32_t value = 0; value < search->values.list.count; value = list[value].end) {
        buffer_truncate(&search->text, 0);
        value_add_text(&search->text, &search->values, value, false);
        if (patterns_match(&search->patterns, buffer_text(&search->text)))
            return true;
    }
    return false;
}

static bool find_nodes(struct hunt *hunt, struct value_search *values, const struct work *work)
{
    const struct tree *tree = hunt->scene->tree;
    struct hits *hits = &hunt->hits;
    uint32_t counted_until = 0;
    hits->nodes = allocate(tree->count, sizeof(bool));
    for (uint32_t node = 1; node < tree->count; node++) {
        if (node % NODES_PER_CHECK == 0 && !progress_update(work->progress, node, work->error))
            return false;
        if (!hits->frames[tree->frame[node]] &&
            !(values && has_value(values, hunt->scene->result->calls, tree->call[node])))
            continue;
        hits->nodes[node] = true;
        if (!hits->count++ || tree->total[node] > tree->total[hits->heaviest])
            hits->heaviest = node;
        if (node >= counted_until) {
            hits->weight += tree->total[node];
            counted_until = tree->end[node];
        }
    }
    return true;
}

static bool find_hits(void *data, const struct work *work)
{
    struct hunt *hunt = data;
    if (!find_frames(hunt, work))
        return false;
    if (!scene_is_calls(hunt->scene) || !hunt->scene->result->calls->values)
        return find_nodes(hunt, NULL, work);

    struct options options = { .query.filters.values[FILTER_STRING] = { &hunt->hits.pattern, 1 } };
    struct value_search values = { .strings = value_filters_new(&options.query, work->error) };
    if (!values.strings)
        return false;
    bool ok = patterns_add(&values.patterns, hunt->hits.pattern, work->error) &&
              find_nodes(hunt, &values, work) && value_filters_ok(values.strings, work->error) &&
              patterns_ok(&values.patterns, work->error);
    value_filters_free(values.strings);
    patterns_free(&values.patterns);
    values_free(&values.values);
    buffer_free(&values.text);
    return ok;
}

static void adopt_hits(void *data, struct app *app)
{
    struct hunt *hunt = data;
    struct search *search = &app->search;
    if (hunt->hits.pattern != search->pattern)
        return;
    hits_free(&search->hits);
    search->hits = hunt->hits;
    hunt->hits = (struct hits){ 0 };
    if (search->has_step)
        search_step(app, search->step);
}

static void release_hunt(void *data)
{
    hits_free(&((struct hunt *)data)->hits);
}

static const struct job_type hunt_job = { "searching", find_hits, adopt_hits, release_hunt };

static bool lacks_hits(const struct app *app)
{
    const struct search *search = &app->search;
    return search->pattern && search->hits.pattern != search->pattern && !app->pane &&
           app_view(app)->shows_frames;
}

struct worker_job search_need(struct app *app)
{
    if (!lacks_hits(app))
        return (struct worker_job){ 0 };
    struct hunt *hunt = allocate(1, sizeof *hunt);
    *hunt = (struct hunt){ app->scene, { .pattern = app->search.pattern } };
    return (struct worker_job){ &hunt_job, hunt };
}

bool search_find_node(struct app *app, void *state, int step)
{
    (void)state;
    const struct hits *hits = &app->search.hits;
    uint32_t count = app->scene->tree->count, node = app->cursor.node;
    if (hits->count == 0)
        return false;
    if (step == 0 && !scene_is_calls(app->scene))
        node = hits->heaviest;
    else if (step != 0 || !hits->nodes[node])
        do
            node = (node + (step < 0 ? count - 1 : 1)) % count;
        while (!hits->nodes[node]);

    cursor_set(&app->cursor, node);
    /* What is unfolded for half a word is folded again for the next letter. */
    places_listen(&app->cursor.places, !app->search.is_being_typed);
    app_update_view(app);
    places_listen(&app->cursor.places, true);
    return true;
}

void search_step(struct app *app, int step)
{
    struct search *search = &app->search;
    if (!search->pattern) {
        app_say(app, STYLE_HOT, "There is no search yet: press / to start one.");
        return;
    }
    search->step = step;
    search->view = app->pane ? NULL : app_view(app);
    search->has_step = lacks_hits(app);
    if (search->has_step)
        return;
    const struct view *view = app_view(app);
    bool found =
        app->pane ? pane_find(app, step) : view->find && view->find(app, app_view_state(app), step);
    if (!found)
        app_say(app, STYLE_HOT, "Nothing here matches %s.", search->pattern);
}

void search_end(struct search *search)
{
    patterns_free(&search->patterns);
    search->patterns = (struct patterns){ 0 };
    search->pattern = NULL;
    search->has_step = false;
    search_forget_hits(search);
}

void search_forget_hits(struct search *search)
{
    hits_free(&search->hits);
}

void search_run_scan(struct app *app, const struct job_type *type, void *data)
{
    app->search.scan = type;
    app_run_key_job(app, type, data);
}

/* Other keys' jobs, such as writing a file, must go on. */
static bool is_work_outdated_by_a_letter(const struct app *app)
{
    return worker_is_busy(app->worker) &&
           (app->purpose == FOR_SEARCH || app->purpose == FOR_LATER ||
            app->worker->job.type == app->search.scan);
}

static bool begin_search(struct app *app, const char *pattern, struct error *error)
{
    struct patterns patterns = { 0 };
    if (!patterns_add(&patterns, pattern, error)) {
        patterns_free(&patterns);
        return false;
    }
    patterns_free(&app->search.patterns);
    app->search.patterns = patterns;
    app->search.pattern = intern_copy(&app->keys, pattern);
    if (app->search.is_being_typed && is_work_outdated_by_a_letter(app))
        worker_cancel(app->worker);
    return true;
}

void search_for_name(struct app *app, const char *name)
{
    struct error error;
    if (begin_search(app, pattern_exactly(&app->arena, name), &error))
        search_step(app, 1);
    else
        app_say(app, STYLE_BAD, "%s", error.message);
}

void search_for_frame(struct app *app)
{
    search_for_name(app, tree_name(app->scene->tree, app->cursor.node));
}

/* The list whose rows are searched in order, and not by way of the shared cursor; or NULL. */
static struct list *searched_list(struct app *app)
{
    const struct view *view = app_view(app);
    if (app->pane)
        return pane_list(app);
    struct view_context context = app_view_context(app);
    return view->list && view->find != search_find_node ? view->list(&context, app_view_state(app))
                                                        : NULL;
}

static void return_to_origin(struct app *app)
{
    const struct origin *origin = app->prompt.context;
    struct list *list = searched_list(app);
    if (!app->pane && app_view(app)->shows_frames) {
        app->cursor.anchor = origin->anchor;
        cursor_settle(&app->cursor, app->scene, false);
        app_update_view(app);
    }
    if (list && !list_is_empty(list) && origin->row < list->count + (list->foldout != NULL))
        list_jump(list, origin->row);
}

static void search_typed(struct app *app, const char *text)
{
    struct error error;
    if (!*text) {
        search_end(&app->search);
        return_to_origin(app);
    } else if (begin_search(app, pattern_of_word(&app->arena, text), &error)) {
        return_to_origin(app);
        search_step(app, 0);
    } else {
        prompt_note(&app->prompt, true, error.message);
    }
}

static bool accept_search(struct app *app, const char *text)
{
    if (app->prompt.is_wrong)
        return false;
    app->search.is_being_typed = false;
    search_typed(app, text);
    return true;
}

static void cancel_search(struct app *app)
{
    app->search.is_being_typed = false;
    search_typed(app, "");
}

static const struct prompt_type search_prompt = {
    .kind = PROMPT_SEARCH,
    .label = "search:",
    .advice = "A word, a wildcard pattern or re:EXPRESSION. Then n and N step through the matches.",
    .changed = search_typed,
    .accept = accept_search,
    .cancel = cancel_search,
};

void search_open_prompt(struct app *app)
{
    struct origin *origin = allocate(1, sizeof *origin);
    const struct list *list = searched_list(app);
    *origin = (struct origin){ app_step(app).anchor, list ? list->cursor : 0 };
    app->search.is_being_typed = true;
    prompt_open(app, &search_prompt, "", origin);
}
