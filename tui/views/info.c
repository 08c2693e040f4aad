/* The Info view: the summary, where Enter on a line goes to what it speaks of. */
#include "options/options.h"
#include "report/report.h"
#include "report/summary.h"
#include "tui/commands/commands.h"

struct info_state {
    const char *key;
    uint64_t generation;
    struct digest digest;
    struct page page;
};

struct info_order {
    const char *key;
    uint64_t generation;
    bool ascii;
    struct digest digest;
};

static bool make_summary(void *data, const struct work *work)
{
    struct info_order *order = data;
    return summary_make(work->document, work->options, order->ascii, &order->digest, work->progress,
                        work->error);
}

static void adopt_summary(void *data, struct app *app)
{
    struct info_order *order = data;
    struct info_state *state = app->views[VIEW_INFO].state;
    struct digest old = state->digest;
    state->digest = order->digest;
    order->digest = old;
    state->key = order->key;
    state->generation = order->generation;

    const struct entry *current =
        app->live.is_updating ? page_current(&state->page, &app->look) : NULL;
    uint32_t line_number = current ? current->number : 0;
    int offset = state->page.list.offset;
    page_free(&state->page);
    for (uint32_t i = 0; i < state->digest.lines.count; i++) {
        const struct digest_line *line = &state->digest.lines.items[i];
        page_add(&state->page,
                 (struct entry){ .label = line->title ? line->title : "",
                                 .text = line->text,
                                 .style = line->is_command ? STYLE_FAINT : STYLE_PLAIN,
                                 .number = i });
    }
    if (line_number > 0 && line_number < state->digest.lines.count) {
        state->page.first_choice = line_number;
        page_list(&state->page, &app->look)->offset = offset;
    }
}

static void release_order(void *data)
{
    digest_free(&((struct info_order *)data)->digest);
}

static const struct job_type summary_job = { "summing up", make_summary, adopt_summary,
                                             release_order };

static struct worker_job need_summary(struct app *app, void *data)
{
    const struct info_state *state = data;
    if (state->key == app->key && state->generation == app->scene->generation)
        return (struct worker_job){ 0 };
    struct info_order *order = allocate(1, sizeof *order);
    order->key = app->key;
    order->generation = app->scene->generation;
    order->ascii = app->look.ascii || terminal_is_plain();
    return (struct worker_job){ &summary_job, order };
}

static void draw_info(const struct view_context *context, void *data, struct area area)
{
    page_draw(&((struct info_state *)data)->page, context->look, area, &context->search->patterns);
}

/* NULL when the cursor's line leads nowhere. */
static const struct digest_target *current_target(const struct view_context *context,
                                                  struct info_state *state, enum view_id *view)
{
    const struct entry *entry = page_current(&state->page, context->look);
    const struct digest_target *target =
        entry ? &state->digest.lines.items[entry->number].target : NULL;
    struct error ignored;
    return target && target->view && view_named(target->view, view, &ignored) ? target : NULL;
}

static void describe_line(const struct view_context *context, void *data, struct line *line)
{
    enum view_id view;
    struct buffer title = { 0 };
    if (!current_target(context, data, &view))
        return;
    view_add_title(&title, view_name_at(view));
    line_format(line, STYLE_FAINT, "Enter shows this in the %s view.", buffer_text(&title));
    buffer_free(&title);
}

static bool act_on_line(struct app *app, void *data, enum action action)
{
    struct info_state *state = data;
    enum view_id view;
    struct view_context context = app_view_context(app);
    const struct digest_target *target = current_target(&context, state, &view);
    if (action == ACTION_COPY_STACK)
        share_page(app, &state->page);
    else if (target && (action == ACTION_ENTER || action == ACTION_RIGHT))
        app_follow(app, &app->options, target);
    else
        return false;
    return true;
}

static struct list *info_list(const struct view_context *context, void *data)
{
    return page_list(&((struct info_state *)data)->page, context->look);
}

static bool find_line(struct app *app, void *data, int step)
{
    return page_find(&((struct info_state *)data)->page, &app->look, &app->search.patterns, step);
}

static void release_info(void *data)
{
    struct info_state *state = data;
    digest_free(&state->digest);
    page_free(&state->page);
}

const struct view info_view = {
    .name = "info",
    .hints = "Enter go there  ! warnings  y copy  w write  / search",
    .is_never_inverted = true,
    .state_size = sizeof(struct info_state),
    .need = need_summary,
    .draw = draw_info,
    .describe = describe_line,
    .act = act_on_line,
    .list = info_list,
    .find = find_line,
    .release = release_info,
};
