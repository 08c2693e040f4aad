/* The Exceptions view: throws, grouped by type and thrower, the unhandled ones first. */
#include "query/exceptions/exceptions.h"
#include "tui/panes/throw.h"
#include "tui/panes/warnings.h"
#include "tui/views/rows.h"

#include <inttypes.h>
#include <math.h>

enum { COUNT_WIDTH = 5, TIME_WIDTH = 10, ARROW_WIDTH = 3 };

struct throw_row {
    const struct exception_group *group;
    const struct exception *member; /* NULL on the group's own row */
    uint32_t thrower, handler; /* frames, or NONE */
};

struct throws {
    const char *key;
    struct exception_list list;
    struct arena arena;
    ARRAY(struct throw_row) rows; /* by node of the foldout */
    struct foldout foldout;
    struct frames frames;
    size_t type_width, status_width, frames_width;
    bool has_handlers;
};

struct exceptions_state {
    struct throws throws;
    struct list list;
    uint64_t lost_group; /* the key of the one that a filter took from under the cursor, or 0 */
};

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static const char *short_type(const struct exception *exception)
{
    return exception->type ? type_without_namespace(exception->type) : "(unknown type)";
}

static const char *status_of(const struct exception *exception)
{
    static const char *const statuses[] = {
        [EXCEPTION_INCOMPLETE] = "unhandled",
        [EXCEPTION_CAUGHT] = "caught",
        [EXCEPTION_UNMANAGED_CAUGHT] = "caught natively",
        [EXCEPTION_SUPERSEDED] = "superseded",
        [EXCEPTION_UNHANDLED_IN_FILTER] = "lost in filter",
        [EXCEPTION_STATUS_UNKNOWN] = "",
    };
    return statuses[exception->status];
}

static const char *status_of_group(const struct exception_group *group)
{
    if (group->common.status == group->members[0]->status)
        return status_of(&group->common);
    return group->unhandled ? "some unhandled" : "mixed";
}

static uint32_t add_frame(struct throws *throws, const char *name)
{
    return name ? frames_add_name(&throws->frames, bytes_of_text(name), false) : NONE;
}

static struct throw_row row_of_group(struct throws *throws, const struct exception_group *group)
{
    const char *handler = group->common.handled_frame;
    if (!handler &&
        (group->members[0]->handled_frame || group->members[group->count - 1]->handled_frame))
        handler = "(several)";
    uint32_t thrower = add_frame(throws, group->common.thrown_frame);
    return (struct throw_row){ group, NULL, thrower, add_frame(throws, handler) };
}

/* It names its handler only where the group has several. */
static struct throw_row row_of_member(struct throws *throws, const struct exception_group *group,
                                      const struct exception *member)
{
    const char *handler = group->common.handled_frame ? NULL : member->handled_frame;
    return (struct throw_row){ group, member, NONE, add_frame(throws, handler) };
}

static int frame_width(const struct throws *throws, uint32_t id)
{
    if (id == NONE)
        return 0;
    struct frame frame = frames_get(&throws->frames, id);
    return name_width(&(struct look){ 0 }, &frame, NAME_SHORT, false);
}

static void widen_for(struct throws *throws, const struct throw_row *row)
{
    const struct exception_group *group = row->group;
    int frames =
        frame_width(throws, row->thrower) + ARROW_WIDTH + frame_width(throws, row->handler);
    throws->type_width = MAX(throws->type_width, strlen(short_type(&group->common)));
    throws->status_width = MAX(throws->status_width, strlen(status_of_group(group)));
    throws->has_handlers |= row->handler != NONE;
    throws->frames_width = MAX(throws->frames_width, (size_t)frames);
}

static bool make_throws(void *data, const struct work *work)
{
    struct throws *throws = data;
    if (!exceptions_select(work->document, &work->options->query, &throws->list, work->progress,
                           work->error))
        return false;
    throws->type_width = strlen("Type");
    throws->status_width = strlen("Status");
    struct exception_group *groups;
    size_t count = exceptions_group(&throws->list, true, &throws->arena, &groups);
    ARRAY(uint32_t) parents = { 0 };
    ARRAY_PUSH(parents, NONE);
    ARRAY_PUSH(throws->rows, (struct throw_row){ 0 });

    for (size_t g = 0; g < count; g++) {
        uint32_t node = (uint32_t)parents.count;
        ARRAY_PUSH(parents, 0);
        ARRAY_PUSH(throws->rows, row_of_group(throws, &groups[g]));
        widen_for(throws, &ARRAY_LAST(throws->rows));
        for (size_t m = 0; m < groups[g].count; m++) {
            ARRAY_PUSH(parents, node);
            ARRAY_PUSH(throws->rows, row_of_member(throws, &groups[g], groups[g].members[m]));
        }
    }
    foldout_of_parents(&throws->foldout, (uint32_t)parents.count, parents.items);
    ARRAY_FREE(parents);
    return true;
}

static void release_throws(void *data)
{
    struct throws *throws = data;
    exception_list_free(&throws->list);
    arena_free(&throws->arena);
    ARRAY_FREE(throws->rows);
    foldout_free(&throws->foldout);
    frames_free(&throws->frames);
}

static uint64_t key_of_group(const struct exception_group *group)
{
    return hash_number(bytes_hash(bytes_of_text(or_empty(group->common.type)))) ^
           bytes_hash(bytes_of_text(or_empty(group->common.thrown_frame)));
}

/* Groups that were open stay so, and the cursor stays on its group. */
static void carry_over(struct exceptions_state *state, const struct throws *old)
{
    struct throws *throws = &state->throws;
    uint64_t at_cursor =
        list_is_empty(&state->list) ? 0 : key_of_group(old->rows.items[state->list.cursor].group);
    uint64_t wanted = state->lost_group ? state->lost_group : at_cursor;
    state->lost_group = wanted;
    struct map open = { 0 };
    for (uint32_t node = 1; node < old->foldout.count; node = old->foldout.end[node])
        if (foldout_is_open(&old->foldout, node))
            map_put(&open, key_of_group(old->rows.items[node].group), node);

    list_set_foldout(&state->list, &throws->foldout);
    for (uint32_t node = 1; node < throws->foldout.count; node = throws->foldout.end[node]) {
        uint64_t key = key_of_group(throws->rows.items[node].group);
        if (map_get(&open, key) != NONE)
            foldout_fold(&throws->foldout, node, FOLD_OPEN);
        if (key == wanted || (key == at_cursor && state->lost_group))
            list_place(&state->list, node, true);
        if (key == wanted)
            state->lost_group = 0;
    }
    map_free(&open);
}

static void adopt_throws(void *data, struct app *app)
{
    struct exceptions_state *state = app->view_states[VIEW_EXCEPTIONS];
    struct throws old = state->throws, *made = data;
    state->throws = *made;
    *made = old;
    carry_over(state, made);
    if (!list_is_empty(&state->list))
        warnings_announce(app, &state->throws.list.warnings, WARNING_NOTE);
}

static const struct job_type throws_job = { "listing exceptions", make_throws, adopt_throws,
                                            release_throws };

static struct worker_job need_throws(struct app *app, void *context)
{
    if (((struct exceptions_state *)context)->throws.key == app->key)
        return (struct worker_job){ 0 };
    struct throws *throws = allocate(1, sizeof *throws);
    throws->key = app->key;
    return (struct worker_job){ &throws_job, throws };
}

static int type_width(const struct throws *throws)
{
    size_t room = (size_t)MAX(COLS - COUNT_WIDTH - (int)throws->status_width - 6, 0);
    return (int)MIN(throws->type_width, MAX(room * 2 / 5, room - MIN(throws->frames_width, room)));
}

static void put_frame(struct app *app, const struct throws *throws, struct line *line, uint32_t id)
{
    if (id == NONE)
        return;
    struct frame frame = frames_get(&throws->frames, id);
    line_method(line, search_style(app, frame.name, STYLE_PLAIN), &frame,
                app->resolved.display.names);
}

static void put_frames(struct app *app, const struct throws *throws, struct line *line,
                       const struct throw_row *row)
{
    struct line first = *line;
    if (row->handler != NONE)
        first.end -= MIN(frame_width(throws, row->handler) + ARROW_WIDTH, line_room(line) / 2);
    put_frame(app, throws, &first, row->thrower);
    line->column = first.column;
    if (row->handler != NONE)
        line_format(line, STYLE_FAINT, "%s%s ", row->member ? "" : " ", line->look->glyphs->arrow);
    put_frame(app, throws, line, row->handler);
}

static void draw_group(struct app *app, const struct throws *throws, struct line *line,
                       const struct throw_row *row)
{
    enum { SHORTEST_MESSAGE = 14 };
    const struct exception_group *group = row->group;
    const struct exception *common = &group->common;
    line_figure(line, STYLE_PLAIN, COUNT_WIDTH, number_grouped((double)group->count, 0).text);
    struct line type = line_field(line, type_width(throws));
    line_put(&type, search_style(app, common->type, STYLE_STRONG), short_type(common));
    struct line status = line_field(line, (int)throws->status_width);
    line_put(&status, group->unhandled ? STYLE_BAD : STYLE_FAINT, status_of_group(group));
    put_frames(app, throws, line, row);
    if (common->message && line_room(line) > SHORTEST_MESSAGE) {
        line_put(line, STYLE_PLAIN, "  ");
        line_put(line, search_style(app, common->message, STYLE_FAINT), common->message);
    }
}

static void draw_member(struct app *app, const struct throws *throws, struct line *line,
                        const struct throw_row *row)
{
    const struct exception *member = row->member;
    if (isnan(member->time_ms))
        line_format(line, STYLE_PLAIN, "#%" PRId64 "  ", member->sequence);
    else
        line_format(line, STYLE_PLAIN, "%*s ms  ", TIME_WIDTH,
                    number_grouped(member->time_ms, 3).text);
    line_format(line, STYLE_FAINT, "thread %-6" PRId64 " ", member->tid);
    if (member->status != row->group->common.status)
        line_format(line, member->status == EXCEPTION_INCOMPLETE ? STYLE_BAD : STYLE_FAINT, "%s  ",
                    status_of(member));
    put_frames(app, throws, line, row);
    line_put(line, STYLE_PLAIN, row->handler != NONE ? "  " : "");
    line_put(line, search_style(app, member->message, STYLE_PLAIN), or_empty(member->message));
}

static void draw_row(void *context, struct line *line, uint64_t node)
{
    struct app *app = context;
    struct exceptions_state *state = app_view_state(app);
    const struct throw_row *row = &state->throws.rows.items[node];
    list_put_marker(&state->list, line, node);
    if (row->member)
        draw_member(app, &state->throws, line, row);
    else
        draw_group(app, &state->throws, line, row);
}

static void draw_exceptions(struct app *app, void *context, struct area area)
{
    struct exceptions_state *state = context;
    const struct throws *throws = &state->throws;
    if (!throws->key)
        return;
    if (list_is_empty(&state->list)) {
        rows_explain_nothing(app, area, "exceptions", throws->list.unfiltered_count > 0,
                             &throws->list.warnings);
        return;
    }
    struct line line = line_from(&app->look, &area);
    line_figure(&line, STYLE_FAINT, COUNT_WIDTH + 3, "Count");
    line_format(&line, STYLE_FAINT, "%-*s %-*s Thrown in", type_width(throws), "Type",
                (int)throws->status_width, "Status");
    if (throws->has_handlers)
        line_format(&line, STYLE_FAINT, " %s handled in", app->look.glyphs->arrow);
    else
        line_put(&line, STYLE_FAINT, ", and message");
    list_draw(&state->list, &app->look, area, draw_row, app);
}

static const struct throw_row *current_row(const struct exceptions_state *state)
{
    return list_is_empty(&state->list) ? NULL : &state->throws.rows.items[state->list.cursor];
}

static const struct exception *example_of(const struct throw_row *row)
{
    return row->member ? row->member : row->group->members[0];
}

static void describe_throw(struct app *app, void *context, struct line *line)
{
    (void)app;
    const struct throw_row *row = current_row(context);
    if (!row)
        return;
    const struct exception *exception = example_of(row);
    const char *type = or_empty(exception->type);
    bool fits =
        strlen(type) + strlen(or_empty(exception->message)) + 2 <= (size_t)MAX(line_room(line), 0);
    line_put(line, STYLE_ACCENT, fits ? type : short_type(exception));
    if (exception->message)
        line_format(line, STYLE_PLAIN, ": %s", exception->message);
}

static void add_throw_times(struct app *app, void *context, struct strip *strip)
{
    (void)app;
    const struct throw_row *row = current_row(context);
    for (size_t i = 0; row && i < (row->member ? 1 : row->group->count); i++)
        strip_add(strip, (row->member ? row->member : row->group->members[i])->time_ms, 0, 1);
}

static bool act_on_throw(struct app *app, void *context, enum action action)
{
    const struct throw_row *row = current_row(context);
    if (!row)
        return false;
    const struct exception *exception = example_of(row);
    struct options options = app->options;
    struct arena *arena = &app->arena;
    if (action == ACTION_ENTER || action == ACTION_DETAILS || action == ACTION_COPY_STACK) {
        throw_show(app, exception, row->member ? 1 : row->group->count);
    } else if (exception->type && action == ACTION_SEARCH_FRAME) {
        search_for_name(app, exception->type);
    } else if (exception->type && (action == ACTION_THROUGH || action == ACTION_ZOOM)) {
        options.query.filters.types =
            texts_with(arena, (struct texts){ 0 }, pattern_exactly(arena, exception->type));
        app_edit(app, &options);
    } else if (exception->thrown_frame && action == ACTION_DROP) {
        options.query.filters.drop = texts_with(arena, options.query.filters.drop,
                                                pattern_exactly(arena, exception->thrown_frame));
        app_edit(app, &options);
    } else {
        return false;
    }
    return true;
}

static struct list *throws_list(struct app *app, void *context)
{
    (void)app;
    return &((struct exceptions_state *)context)->list;
}

static void note_move(struct app *app, void *context)
{
    (void)app;
    ((struct exceptions_state *)context)->lost_group = 0;
}

/* A member counts only for what its group's row does not show. */
static bool row_matches(void *context, uint64_t node)
{
    struct app *app = context;
    struct patterns *wanted = &app->search.patterns;
    const struct throw_row *row =
        &((struct exceptions_state *)app_view_state(app))->throws.rows.items[node];
    const struct exception *common = &row->group->common;
    if (row->member)
        return (!common->message && patterns_match(wanted, row->member->message)) ||
               (!common->handled_frame && patterns_match(wanted, row->member->handled_frame));
    return patterns_match(wanted, common->type) || patterns_match(wanted, common->message) ||
           patterns_match(wanted, common->thrown_frame) ||
           patterns_match(wanted, common->handled_frame);
}

static bool find_throw(struct app *app, void *context, int step)
{
    note_move(app, context);
    return list_find(throws_list(app, context), step, row_matches, app);
}

static void release_exceptions(void *context)
{
    release_throws(&((struct exceptions_state *)context)->throws);
}

const struct view exceptions_view = {
    .name = "exceptions",
    .title = "Exceptions",
    .hints = "Enter stack  Space each throw  f filter  o only this type  p thread  / search",
    .report = "exceptions",
    .words_option = "type",
    .state_size = sizeof(struct exceptions_state),
    .need = need_throws,
    .draw = draw_exceptions,
    .describe = describe_throw,
    .add_times = add_throw_times,
    .act = act_on_throw,
    .list = throws_list,
    .moved = note_move,
    .find = find_throw,
    .release = release_exceptions,
};
