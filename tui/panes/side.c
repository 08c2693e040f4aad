#include "tui/panes/side.h"

#include "base/text.h"
#include "os/clock.h"
#include "query/relations.h"
#include "tui/panes/panes.h"
#include "tui/views/table_view.h"
#include "tui/widgets/source_list.h"

#include <math.h>

enum {
    USUAL_COLUMNS = 160, /* from this width on, it is there unasked */
    FEWEST_COLUMNS = 110,
    REST_MS = 60, /* longer than the pause between the repeats of a held key */
    WIDEST_LABEL = 24,
    MOST_WRAPPED_ROWS = 4,
    ROWS_AROUND = 16, /* of the screen, that hold no caller or callee */
    MOST_INDENT = 16,
};

/* Relatives that have less of the frame's weight are left out, and are not unfolded. */
#define SHOWN_SHARE 0.01
#define UNFOLDED_SHARE 0.15

/* It borrows nothing, so it stays in sight while the next one is made. */
struct side_content {
    uint64_t subject;
    enum side_mode mode;
    enum view_id view;
    unsigned scene_number;
    struct pane *pane; /* holds its page, unless it is source */
    struct source_list source;
};

static void content_free(struct side_content *content)
{
    if (!content)
        return;
    pane_job_release(&content->pane);
    source_list_free(&content->source);
    free(content);
}

void side_free(struct side *side)
{
    content_free(side->content);
}

/* Returns what the pane can show in this view, the most useful first and SIDE_OFF last. */
static const enum side_mode *modes_of(const struct app *app)
{
    static const enum side_mode none[] = { SIDE_OFF };
    static const enum side_mode of_frames[] = { SIDE_CALLERS, SIDE_DETAILS, SIDE_SOURCE, SIDE_OFF };
    static const enum side_mode of_calls[] = { SIDE_DETAILS, SIDE_CALLERS, SIDE_OFF };
    const struct view *view = app_view(app);
    if (!view->table && app->view != VIEW_TREE && app->view != VIEW_CALLERS)
        return none;
    /* What is drawn along time needs the columns of the strip above it. */
    if (view->axis && view->axis(view->state) != AXIS_FREE)
        return none;
    if (!view->shows_frames || app->view == VIEW_CALLERS)
        return of_frames + 1;
    return scene_is_calls(app->scene) && app->view == VIEW_TREE ? of_calls : of_frames;
}

static const enum side_mode *present_mode(const struct app *app)
{
    const enum side_mode *modes = modes_of(app), *mode = modes;
    enum side_mode wanted = app->side.mode;
    if (COLS < (wanted == SIDE_USUAL ? USUAL_COLUMNS : FEWEST_COLUMNS))
        wanted = SIDE_OFF;
    while (*mode != wanted && *mode != SIDE_OFF)
        mode++;
    return *mode == wanted ? mode : modes;
}

static bool is_on_frame(const struct app *app)
{
    return app_view(app)->shows_frames && app->cursor.node != 0;
}

static bool is_in_sight(struct app *app)
{
    if (app->pane || *present_mode(app) == SIDE_OFF || app->stalled_key == app->key)
        return false;
    struct view_context context = app_view_context(app);
    return !list_is_empty(app_view(app)->list(&context, app_view_state(app)));
}

void side_cycle(struct app *app)
{
    const enum side_mode *mode = present_mode(app);
    if (*modes_of(app) == SIDE_OFF)
        app_say(app, STYLE_PLAIN, "This view has no side pane; the Tree and most tables do.");
    else if (COLS < FEWEST_COLUMNS)
        app_say(app, STYLE_PLAIN, "The side pane needs %d columns; 3, d and a show the same.",
                FEWEST_COLUMNS);
    else
        app->side.mode = *mode == SIDE_OFF ? *modes_of(app) : mode[1];
}

/* Returns a hash of all that decides the content, or 0 if the cursor is on nothing. */
static uint64_t subject_of(const struct app *app)
{
    uint64_t row = app->cursor.node, hash = 0;
    if (!is_on_frame(app) && !(app_view(app)->table && table_view_key(app_view_state(app), &row)))
        return 0;
    const uint64_t parts[] = { row,
                               app->view,
                               *present_mode(app),
                               app->scene_number,
                               app->resolved.display.names,
                               app->live.state,
                               (uint64_t)LINES };
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = hash_number(hash + parts[i]);
    return hash | 1;
}

struct side_job {
    struct side_content *content;
    const struct scene *scene;
    uint32_t node; /* or 0 for a row that is no frame */
    int rows; /* that the callers and callees may take */
    struct worker_job row_details;
    struct code_place place;
    const char *source_name;
};

static void add_text(struct side_content *content, const char *title, const char *text)
{
    content->pane = pane_new(title, NULL, ACTION_NONE);
    page_add(&content->pane->page, (struct entry){ 1, .text = text, .style = STYLE_FAINT });
}

static bool is_shown(const struct relations *relations, const struct relation_row *row,
                     double share)
{
    return fmax(row->total, row->before) >=
           share * fmax(relations->callers.total, relations->before);
}

/* Unfolds the heaviest rows first, until `room` rows are worth showing. */
static void unfold_to_fit(struct relations *relations, enum direction direction, int room)
{
    for (;;) {
        const struct relation_row *rows = relations->rows[direction].items, *best = NULL;
        int shown = 0;
        for (size_t i = 0; i < relations->rows[direction].count; i++) {
            shown += is_shown(relations, &rows[i], SHOWN_SHARE);
            if (rows[i].has_more && !rows[i].is_open &&
                is_shown(relations, &rows[i], UNFOLDED_SHARE) &&
                (!best || rows[i].total > best->total))
                best = &rows[i];
        }
        if (!best || shown >= room)
            return;
        size_t index = (size_t)(best - rows);
        relations_unfold(relations, direction, index);
        rows = relations->rows[direction].items;
        for (size_t i = index + 1;
             i < relations->rows[direction].count && rows[i].depth > rows[index].depth; i++)
            shown += is_shown(relations, &rows[i], SHOWN_SHARE);
        if (shown > room) {
            relations_fold(relations, direction, index);
            return;
        }
    }
}

static void add_relation(struct page *page, const struct scene *scene,
                         const struct relation_row *row, enum name_style names)
{
    struct frame frame = scene_frame(scene, row->node);
    struct buffer share = { 0 }, name = { 0 };
    buffer_format(&share, "%5s%%", scene_percent(scene, row->total).text);
    buffer_format(&name, "%*s", (int)MIN(row->depth, MOST_INDENT), "");
    name_add(&name, &frame, names);
    page_add(page, (struct entry){ 1, share.data, buffer_text(&name),
                                   row->depth == 0 ? STYLE_STRONG : STYLE_PLAIN, .value = "" });
    buffer_free(&share);
    buffer_free(&name);
}

/* Returns how many rows it has added below the heading. */
static int add_relations(const struct side_job *job, struct relations *relations,
                         enum direction direction, const char *heading, int room,
                         enum name_style names)
{
    struct page *page = &job->content->pane->page;
    size_t left_out = 0;
    int added = 0;
    if (relations->rows[direction].count == 0)
        return 0;
    page_add_heading(page, heading);
    unfold_to_fit(relations, direction, room);
    for (size_t i = 0; i < relations->rows[direction].count; i++) {
        const struct relation_row *row = &relations->rows[direction].items[i];
        if (added < room && (i == 0 || is_shown(relations, row, SHOWN_SHARE))) {
            add_relation(page, job->scene, row, names);
            added++;
        } else {
            left_out += row->depth == 0;
        }
    }
    if (left_out > 0)
        page_add(page, (struct entry){ 1, "", arena_format(&page->arena, "and %zu more", left_out),
                                       .style = STYLE_FAINT });
    return added;
}

static bool find_callers(const struct side_job *job, const struct work *work)
{
    const struct scene *scene = job->scene;
    struct frame frame = scene_frame(scene, job->node);
    enum name_style names = work->options->display.names;
    bool is_inverted = work->options->query.shape.invert;
    struct relations relations;
    bool ok = relations_of(scene->tree, scene->baseline.total, frame.name, &relations, work->error);
    if (ok) {
        job->content->pane = pane_new("Callers, in all stacks", NULL, ACTION_NONE);
        add_relation(&job->content->pane->page, scene,
                     &(struct relation_row){ job->node, .total = relations.callers.total }, names);
        int above = add_relations(job, &relations, is_inverted ? TO_CALLEES : TO_CALLERS,
                                  "Called by", job->rows / 2, names);
        add_relations(job, &relations, is_inverted ? TO_CALLERS : TO_CALLEES, "Calls",
                      job->rows - above, names);
    }
    relations_free(&relations);
    return ok;
}

static bool find_source(const struct side_job *job, const struct work *work)
{
    struct source_list *source = &job->content->source;
    struct buffer text = { 0 };
    if (!source_read(source, job->place, job->source_name, work))
        return false;
    source->hides_cursor = true;
    if (list_is_empty(&source->list)) {
        source_add_why_not(&text, &source->annotation);
        add_text(job->content, "Source", buffer_text(&text));
    }
    buffer_free(&text);
    return true;
}

static bool read_row(const struct side_job *job, const struct work *work)
{
    struct pane **made = job->row_details.data;
    bool ok = job->row_details.type->run(made, work);
    job->content->pane = *made;
    *made = NULL;
    return ok;
}

/* Nobody has asked for the content, so a failure is told in its place and nowhere else. */
static bool make_content(void *data, const struct work *work)
{
    const struct side_job *job = data;
    struct side_content *content = job->content;
    struct error error;
    struct work own = *work;
    own.error = &error;
    if (!content->pane && !(content->mode == SIDE_CALLERS  ? find_callers
                            : content->mode == SIDE_SOURCE ? find_source
                                                           : read_row)(job, &own))
        add_text(content, "Nothing to show", error.message);
    return true;
}

static void adopt_content(void *data, struct app *app)
{
    struct side_job *job = data;
    struct side_content *old = app->side.content;
    app->side.content = job->content;
    job->content = old;
}

static void release_job(void *data)
{
    struct side_job *job = data;
    content_free(job->content);
    job_free(&job->row_details);
}

static const struct job_type side_job = { "filling the pane", make_content, adopt_content,
                                          release_job };

static void order_source(struct side_job *job, struct app *app)
{
    struct arena *arena = &job->content->source.annotation.arena;
    struct frame frame =
        job->node ? scene_frame(app->scene, job->node) : frame_named(FRAME_MARKER, "");
    if (!job->node)
        table_view_function(app_view_state(app), arena, &frame, &job->source_name);
    job->place =
        (struct code_place){ arena_text(arena, frame.name),
                             frame.line ? arena_text(arena, frame.file) : NULL, frame.line };
    if (frame.kind != FRAME_CODE && frame.kind != FRAME_NATIVE)
        add_text(job->content, "Source", "This row is no function, so it has no source.");
    else if (app->live.state == LIVE_FOLLOWING)
        add_text(job->content, "Source", "P pauses, and then the source is shown.");
    else if (scene_is_partial(app->scene))
        add_text(job->content, "Source", "It is shown once the whole file is read.");
}

static struct worker_job order_content(struct app *app, uint64_t subject)
{
    struct side_job *job = allocate(1, sizeof *job);
    struct side_content *content = allocate(1, sizeof *content);
    *content = (struct side_content){ subject, *present_mode(app), app->view,
                                      .scene_number = app->scene_number };
    *job = (struct side_job){ content, app->scene, is_on_frame(app) ? app->cursor.node : 0,
                              .rows = MAX(LINES - ROWS_AROUND, 4) };
    if (content->mode == SIDE_SOURCE)
        order_source(job, app);
    else if (!job->node && content->mode == SIDE_CALLERS)
        add_text(content, "Callers", "This row has no frame in the tree.");
    else if (!job->node)
        job->row_details = table_view_details(app_view_state(app));
    else if (content->mode == SIDE_DETAILS)
        content->pane = details_pane(app, NULL, (size_t)LINES);
    return (struct worker_job){ &side_job, job };
}

/* Returns the content unless it is of another view or kind, which would only mislead. */
static struct side_content *fitting_content(const struct app *app)
{
    struct side_content *content = app->side.content;
    return content && content->view == app->view && content->mode == *present_mode(app) ? content
                                                                                        : NULL;
}

/* Only a move in the same tree is likely to be followed by another at once. */
static bool follows_move(const struct app *app)
{
    const struct side_content *content = fitting_content(app);
    return content && content->scene_number == app->scene_number;
}

struct worker_job side_need(struct app *app)
{
    struct side *side = &app->side;
    uint64_t subject = is_in_sight(app) ? subject_of(app) : 0;
    if (side->content && side->content->subject == subject)
        subject = 0;
    if (subject != side->awaited)
        side->due_ms = follows_move(app) ? steady_clock_ms() + REST_MS : 0;
    side->awaited = subject;
    if (side_rest_ms(side) != 0)
        return (struct worker_job){ 0 };
    side->awaited = 0;
    return order_content(app, subject);
}

int side_rest_ms(const struct side *side)
{
    return side->awaited ? (int)fmax(ceil(side->due_ms - steady_clock_ms()), 0) : -1;
}

/* Labels are as wide as the widest below the same heading. */
static int label_width(const struct page *page, const struct look *look, size_t first, int rows)
{
    int width = 0;
    for (size_t i = first;
         i < page->entries.count && page->entries.items[i].depth > 0 && rows-- > 0; i++)
        if (page->entries.items[i].label)
            width = MAX(width, shown_width(look, page->entries.items[i].label));
    return MIN(width, WIDEST_LABEL);
}

/* A frame keeps to one row, and other text wraps onto a few. */
static void draw_entry(const struct look *look, struct rectangle *place, const struct entry *entry,
                       int labels)
{
    struct buffer text = { 0 };
    struct line line = line_from_rectangle(look, place);
    line.column += 2 * (int)MIN(entry->depth, MOST_WRAPPED_ROWS) + 1;
    if (entry->label) {
        struct line label = line_field(&line, labels);
        line_put(&label, STYLE_FAINT, entry->label);
        line.column++;
    }
    text_add_printable(&text, entry->text, look->ascii);
    const char *rest = buffer_text(&text);
    int column = line.column;
    for (int rows = entry->value ? 1 : MIN(MOST_WRAPPED_ROWS, place->rows.height + 1); rows > 1;
         rows--) {
        size_t length = wrap_length(rest, line_room(&line));
        if (!rest[length])
            break;
        line_put_part(&line, entry->style, bytes_of(rest, length));
        rest += length;
        line = line_from_rectangle(look, place);
        line.column = column;
    }
    line_put(&line, entry->style, rest);
    buffer_free(&text);
}

static void draw_page(const struct look *look, struct rectangle place, const struct pane *pane)
{
    const struct page *page = &pane->page;
    struct line title = line_from_rectangle(look, &place);
    uint32_t deepest = UINT32_MAX;
    int labels = label_width(page, look, 0, place.rows.height);
    line_fill(&title, STYLE_FAINT, look->glyphs->level, title.column + 2);
    line_format(&title, STYLE_STRONG, " %s ", pane->title);
    line_fill(&title, STYLE_FAINT, look->glyphs->level, title.end);
    for (size_t i = 0; i < page->entries.count && place.rows.height > 0; i++) {
        const struct entry *entry = &page->entries.items[i];
        if (entry->depth == 0)
            labels = label_width(page, look, i + 1, place.rows.height);
        if (entry->depth > deepest || (entry->depth == 0 && !*entry->text))
            continue;
        deepest = entry->starts_folded ? entry->depth : UINT32_MAX;
        draw_entry(look, &place, entry, labels);
    }
}

void side_draw(struct app *app, struct area *area)
{
    const struct look *look = &app->look;
    if (!is_in_sight(app) || area->height <= 0)
        return;
    int width = *present_mode(app) == SIDE_SOURCE ? COLS / 2 : COLS * 3 / 8;
    struct rectangle place = { *area, COLS - width + 1, width - 1 };
    struct side_content *content = fitting_content(app);
    area->inset = width + 1;
    for (int row = 0; row < area->height; row++) {
        struct line edge = line_at(look, area->top + row);
        edge.column = COLS - width;
        line_put(&edge, STYLE_FAINT, row == 0 ? look->glyphs->tee : look->glyphs->upright);
    }
    if (content && content->pane)
        draw_page(look, place, content->pane);
    else if (content)
        source_list_draw(&content->source, look, place, app->resolved.display.names,
                         &app->search.patterns);
    struct line title = line_from_rectangle(look, &place);
    bool is_behind = !content || content->subject != subject_of(app);
    line_put_last(&title, STYLE_FAINT, " ");
    line_put_last(&title, STYLE_HOT, is_behind ? look->glyphs->more : " ");
    line_put_last(&title, STYLE_FAINT, " next ");
    line_put_last(&title, STYLE_STRONG, "=");
    line_put_last(&title, STYLE_FAINT, " ");
}
