/* The Regions view: each region with its figures, a bar on the time axis, and its parts. */
#include "query/filter/region_filter.h"
#include "tui/panes/warnings.h"
#include "tui/views/rows.h"

#include <inttypes.h>
#include <math.h>

enum { COUNT_WIDTH = 6, TIME_WIDTH = 8, NARROWEST_AXIS = 12 };

struct region_row {
    uint32_t region; /* NONE for the rows on the time that regions leave */
    const struct region_part *part; /* NULL on the region's own row */
    const struct region_figures *figures;
    const char *label;
};

struct survey {
    const char *key;
    enum region_split by;
    struct regions *regions;
    struct arena arena;
    ARRAY(struct region_row) rows; /* by node of the foldout */
    ARRAY(uint32_t) parents, node_of_region;
    struct foldout foldout;
};

struct regions_state {
    struct survey survey;
    struct list list;
};

static void add_row(struct survey *survey, uint32_t parent, struct region_row row)
{
    ARRAY_PUSH(survey->parents, parent);
    ARRAY_PUSH(survey->rows, row);
}

static const char *label_of_part(struct survey *survey, const struct region_instance *first)
{
    if (survey->by == SPLIT_BY_THREAD)
        return arena_format(&survey->arena, "thread %" PRId64, first->tid);
    if (survey->by == SPLIT_BY_INSTANCE)
        return arena_format(&survey->arena, "#%" PRIu32 " %s%s", first->number, first->name,
                            !first->is_open ? ""
                            : *first->name  ? " (never stopped)"
                                            : "(never stopped)");
    return *first->name ? first->name : "(no name)";
}

static void add_parts(struct survey *survey, uint32_t index)
{
    struct region_part *parts;
    size_t count = region_split(&survey->regions->items[index], survey->by, &survey->arena, &parts);
    if (count == 1 && survey->by == SPLIT_BY_NAME && !*parts[0].first->name)
        return;
    for (size_t i = 0; i < count; i++)
        add_row(survey, survey->node_of_region.items[index],
                (struct region_row){ index, &parts[i], &parts[i].figures,
                                     label_of_part(survey, parts[i].first) });
}

/* A region's parts follow the regions inside it. */
static void add_regions(struct survey *survey)
{
    const struct regions *regions = survey->regions;
    for (uint32_t i = 0; i < regions->count; i++) {
        const struct region *region = &regions->items[i];
        ARRAY_PUSH(survey->node_of_region, (uint32_t)survey->rows.count);
        add_row(survey, region->parent == NONE ? 0 : survey->node_of_region.items[region->parent],
                (struct region_row){ i, NULL, &region->figures, region->label });
        for (uint32_t done = i; done != NONE && regions->items[done].end == i + 1;
             done = regions->items[done].parent)
            add_parts(survey, done);
    }
}

static void add_remainder(struct survey *survey, const struct region_figures *figures,
                          const char *label)
{
    if (figures->count > 0)
        add_row(survey, 0, (struct region_row){ NONE, NULL, figures, label });
}

static bool make_survey(void *data, const struct work *work)
{
    struct survey *survey = data;
    if (!work->document->events) {
        foldout_of_parents(&survey->foldout, 1, &(uint32_t){ NONE });
        return true;
    }
    survey->regions =
        query_regions(work->document, &work->options->query, work->progress, work->error);
    if (!survey->regions)
        return false;
    add_row(survey, NONE, (struct region_row){ 0 });
    add_regions(survey);
    add_remainder(survey, &survey->regions->uncovered, "(in no region)");
    add_remainder(survey, &survey->regions->shutdown, "(shutdown)");
    add_remainder(survey, &survey->regions->rundown, "(rundown)");
    foldout_of_parents(&survey->foldout, (uint32_t)survey->parents.count, survey->parents.items);
    return true;
}

static void release_survey(void *data)
{
    struct survey *survey = data;
    if (survey->regions)
        regions_free(survey->regions);
    arena_free(&survey->arena);
    ARRAY_FREE(survey->rows);
    ARRAY_FREE(survey->parents);
    ARRAY_FREE(survey->node_of_region);
    foldout_free(&survey->foldout);
}

/* Folds and the cursor carry over while the definitions are the same. */
static void unfold(struct regions_state *state, const struct survey *old)
{
    struct survey *survey = &state->survey;
    size_t count = survey->node_of_region.count;
    bool is_same = old->key && old->node_of_region.count == count;
    uint32_t at_cursor =
        is_same && !list_is_empty(&state->list) ? old->rows.items[state->list.cursor].region : NONE;
    list_set_foldout(&state->list, &survey->foldout);
    for (uint32_t i = 0; i < count; i++) {
        const struct region *region = &survey->regions->items[i];
        bool is_open = is_same ? foldout_is_open(&old->foldout, old->node_of_region.items[i])
                               : region->end > i + 1 && region->figures.count > 0;
        if (is_open || (i == at_cursor && old->by != survey->by))
            foldout_fold(&survey->foldout, survey->node_of_region.items[i], FOLD_OPEN);
    }
    if (at_cursor != NONE)
        list_place(&state->list, survey->node_of_region.items[at_cursor], true);
}

static void adopt_survey(void *data, struct app *app)
{
    struct regions_state *state = app->view_states[VIEW_REGIONS];
    struct survey old = state->survey, *made = data;
    state->survey = *made;
    *made = old;
    unfold(state, made);
    if (state->survey.regions)
        warnings_announce(app, &state->survey.regions->warnings, WARNING_NOTE);
}

static const struct job_type survey_job = { "finding regions", make_survey, adopt_survey,
                                            release_survey };

static struct worker_job need_survey(struct app *app, void *context)
{
    const struct survey *known = &((struct regions_state *)context)->survey;
    enum region_split by = (enum region_split)view_order(app_view(app), &app->options);
    if (known->key == app->key && known->by == by)
        return (struct worker_job){ 0 };
    struct survey *survey = allocate(1, sizeof *survey);
    survey->key = app->key;
    survey->by = by;
    return (struct worker_job){ &survey_job, survey };
}

/* Gives each cell the share that the spans cover. In a crowded one, the first few stand for all. */
static void add_spans(struct strip *strip, struct spans spans)
{
    enum { SPANS_PER_CELL = 64 };
    for (int cell = 0; cell < strip->count; cell++) {
        double from = strip_time(strip, cell), to = strip_time(strip, cell + 1), covered = 0;
        size_t at = 0;
        for (size_t end = spans.count; at < end;) {
            size_t middle = at + (end - at) / 2;
            if (spans.items[middle].stop_ms <= from && spans.items[middle].start_ms < from)
                at = middle + 1;
            else
                end = middle;
        }
        size_t first = at;
        for (; at < spans.count && spans.items[at].start_ms < to; at++) {
            if (at == first + SPANS_PER_CELL)
                to = spans.items[at].start_ms;
            covered += fmin(spans.items[at].stop_ms, to) - fmax(spans.items[at].start_ms, from);
        }
        if (at > first)
            strip->cells[cell] = fmax(covered / (to - from), 1e-6);
    }
}

static int axis_width(void)
{
    return MIN(MAX((COLS - 2 * TIME_WIDTH - COUNT_WIDTH) * 2 / 5, NARROWEST_AXIS),
               STRIP_MOST_CELLS);
}

static struct number_text time_text(double ms)
{
    return number_grouped(ms, ms >= 100000 ? 0 : ms >= 1 || ms == 0 ? 1 : 3);
}

static void draw_row(void *context, struct line *line, uint64_t node)
{
    struct app *app = context;
    struct regions_state *state = app_view_state(app);
    const struct regions *regions = state->survey.regions;
    const struct region_row *row = &state->survey.rows.items[node];
    const struct region_figures *figures = row->figures;
    enum style style = figures->count == 0 || row->region == NONE ? STYLE_FAINT : STYLE_PLAIN;
    bool has_remark = row->region != NONE && !row->part && regions->items[row->region].why;

    line_figure(line, style, COUNT_WIDTH, number_grouped((double)figures->count, 0).text);
    if (COLS >= NARROW_SCREEN)
        line_figure(line, style, TIME_WIDTH, figures->count ? time_text(figures->sum_ms).text : "");
    line_figure(line, style, TIME_WIDTH, figures->count ? time_text(figures->wall_ms).text : "");
    struct line name = line_field(line, line_room(line) - axis_width() - 1);
    list_put_marker(&state->list, &name, node);
    if (has_remark && figures->count > 0)
        line_put(&name, STYLE_HOT, "! ");
    if (patterns_match(&app->search.patterns, row->label))
        style = STYLE_MATCH;
    else if (row->part)
        style = STYLE_ACCENT;
    (row->part ? line_put_tail : line_put)(&name, style, row->label);

    struct strip strip = strip_over(regions->range.start_ms, regions->range.stop_ms, axis_width());
    add_spans(&strip, figures->spans);
    line->is_selected = false;
    for (int cell = 0; cell < strip.count; cell++)
        line_put(line, row->region == NONE ? STYLE_FAINT : STYLE_ACCENT,
                 strip_glyph(&strip, line->look, cell, 1));
}

static void draw_regions(struct app *app, void *context, struct area area)
{
    struct regions_state *state = context;
    const struct regions *regions = state->survey.regions;
    if (!state->survey.key)
        return;
    if (list_is_empty(&state->list)) {
        area_explain(&app->look, &area,
                     regions
                         ? "The definitions have no regions."
                         : "Regions are made of events, which only ETL and nettrace files have. "
                           "Press 1 for the tree.");
        return;
    }
    struct line line = line_from(&app->look, &area);
    line_figure(&line, STYLE_FAINT, COUNT_WIDTH + 1, "Count");
    if (COLS >= NARROW_SCREEN)
        line_figure(&line, STYLE_FAINT, TIME_WIDTH, "Sum ms");
    line_figure(&line, STYLE_FAINT, TIME_WIDTH, "Wall ms");
    struct line name = line_field(&line, line_room(&line) - axis_width() - 1);
    line_format(&name, STYLE_FAINT, "  Region, by %s", app_view(app)->orders[state->survey.by]);
    line_put(&line, STYLE_FAINT, number_grouped(regions->range.start_ms, 0).text);
    line_put_last(&line, STYLE_FAINT, " ms");
    line_put_last(&line, STYLE_FAINT, number_grouped(regions->range.stop_ms, 0).text);
    list_draw(&state->list, &app->look, area, draw_row, app);
}

static const struct region_row *current_row(const struct regions_state *state)
{
    return list_is_empty(&state->list) ? NULL : &state->survey.rows.items[state->list.cursor];
}

static void describe_region(struct app *app, void *context, struct line *line)
{
    (void)app;
    const struct regions_state *state = context;
    const struct region_row *row = current_row(state);
    if (!row || row->region == NONE)
        return;
    const struct region *region = &state->survey.regions->items[row->region];
    if (region->why && !row->part)
        line_put(line, STYLE_HOT, region->why);
    else
        line_put_tail(line, STYLE_ACCENT, row->part ? row->label : region->path);
}

static void add_region_times(struct app *app, void *context, struct strip *strip)
{
    (void)app;
    if (current_row(context))
        add_spans(strip, current_row(context)->figures->spans);
}

static void show_details(struct app *app, const struct survey *survey, const struct region_row *row)
{
    struct pane *pane = pane_new("Region", "y copy", ACTION_DETAILS);
    struct page *page = &pane->page;
    page_add_heading(page, row->label);
    page_add_field(page, "count", "%s", number_grouped((double)row->figures->count, 0).text);
    page_add_field(page, "sum", "%s ms, where overlap counts twice",
                   time_text(row->figures->sum_ms).text);
    page_add_field(page, "wall", "%s ms", time_text(row->figures->wall_ms).text);
    page_add_field(page, "longest", "%s ms", time_text(row->figures->max_ms).text);
    if (row->region != NONE) {
        const struct region *region = &survey->regions->items[row->region];
        page_add_field(page, "path", "%s", region->path);
        if (row->figures->unmatched > 0)
            page_add_field(page, "unmatched", "%" PRIu64, row->figures->unmatched);
        if (*region->metadata)
            page_add_field(page, "metadata", "%s", region->metadata);
        if (region->why)
            page_add_field(page, "note", "%s", region->why);
    }
    pane_show(app, pane);
}

static void open_stacks(struct app *app, const struct survey *survey, const struct region_row *row)
{
    struct options options = app->options;
    if (row->region != NONE) {
        options.query.selection.regions = texts_with(
            &app->arena, (struct texts){ 0 },
            region_selector(&app->arena, survey->regions, row->region, survey->by, row->part));
    } else if (row->figures->spans.count == 1) {
        options.query.selection.regions = (struct texts){ 0 };
        options.query.selection.start_ms =
            (struct optional){ true, row->figures->spans.items[0].start_ms };
        options.query.selection.end_ms =
            (struct optional){ true, row->figures->spans.items[0].stop_ms };
    } else {
        app_say(app, STYLE_HOT, "This time is in many pieces: pick one of them with t.");
        return;
    }
    app_go(app, &options, VIEW_TREE, (struct goal){ .kind = GOAL_HOT_PATH });
}

static bool act_on_region(struct app *app, void *context, enum action action)
{
    const struct regions_state *state = context;
    const struct region_row *row = current_row(state);
    if (!row)
        return false;
    bool opens = action == ACTION_ENTER || action == ACTION_ZOOM || action == ACTION_THROUGH;
    if (opens && row->figures->count > 0)
        open_stacks(app, &state->survey, row);
    else if (opens || action == ACTION_DETAILS)
        show_details(app, &state->survey, row);
    else
        return false;
    return true;
}

static struct list *regions_list(struct app *app, void *context)
{
    (void)app;
    return &((struct regions_state *)context)->list;
}

static bool row_matches(void *context, uint64_t node)
{
    struct app *app = context;
    const struct regions_state *state = app_view_state(app);
    return patterns_match(&app->search.patterns, state->survey.rows.items[node].label);
}

static bool find_region(struct app *app, void *context, int step)
{
    return list_find(regions_list(app, context), step, row_matches, app);
}

static void release_regions(void *context)
{
    release_survey(&((struct regions_state *)context)->survey);
}

const struct view regions_view = {
    .name = "regions",
    .title = "Regions",
    .hints = "Enter its stacks  Space fold  > split  d details  t time  p process  / search",
    .report = "regions",
    .words_option = "region",
    .orders = { [SPLIT_BY_NAME] = "name",
                [SPLIT_BY_THREAD] = "thread",
                [SPLIT_BY_INSTANCE] = "instance" },
    .state_size = sizeof(struct regions_state),
    .need = need_survey,
    .draw = draw_regions,
    .describe = describe_region,
    .add_times = add_region_times,
    .act = act_on_region,
    .list = regions_list,
    .find = find_region,
    .release = release_regions,
};
