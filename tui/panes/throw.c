#include "tui/panes/throw.h"

#include "query/exceptions/exceptions.h"
#include "tui/panes/details.h"

#include <inttypes.h>
#include <math.h>

struct throw_order {
    struct pane *pane;
    struct exception exception;
    size_t like_it;
};

static void add_known(struct page *page, const char *label, const char *text)
{
    if (text && *text)
        page_add_field(page, label, "%s", text);
}

static void add_facts(struct page *page, const struct exception *exception)
{
    page_add_heading(page, exception->type ? exception->type : "An exception of unknown type");
    add_known(page, "message", exception->message);
    add_known(page, "thrown in", exception->thrown_frame);
    add_known(page, "handled in", exception->handled_frame);
    add_known(page, "status", exception_status_name(exception->status));
    if (isnan(exception->time_ms))
        page_add_field(page, "thread", "%" PRId64, exception->tid);
    else
        page_add_field(page, "thread", "%" PRId64 ", at %s ms", exception->tid,
                       number_grouped(exception->time_ms, 3).text);
}

/* An entry's number is its call, or NONE in a sampled trace. */
static void go_to_frame(struct app *app, const struct pane *pane, const struct entry *entry)
{
    (void)pane;
    struct options options = app->options;
    struct goal goal = { GOAL_CALL, arena_text(&app->arena, entry->value), entry->number };
    const char *source = entry->number == NONE ? "exceptions" : "calls";
    if (entry->number == NONE)
        goal.kind = GOAL_NAME;
    if (strcmp(app->scene->result->source, source) != 0)
        options.query.selection.source.name = source;
    app_go(app, &options, VIEW_TREE, goal);
}

static bool describe_throw(void *data, const struct work *work)
{
    struct throw_order *order = data;
    struct arena arena = { 0 };
    struct frame *frames;
    size_t count;
    if (!exception_stack(work->document, &work->options->query, &order->exception, &arena, &frames,
                         &count, work->progress, work->error)) {
        arena_free(&arena);
        return false;
    }
    const char *title = order->like_it > 1
                            ? arena_format(&arena, "The first of %s exceptions",
                                           number_grouped((double)order->like_it, 0).text)
                            : "Exception";
    order->pane = pane_new(title, "Enter go to frame  y copy", ACTION_DETAILS);
    order->pane->choose = go_to_frame;
    struct page *page = &order->pane->page;
    add_facts(page, &order->exception);
    page_add_heading(page, count ? "Stack, innermost first" : "No stack was recorded");

    uint32_t call = order->exception.thrown_call;
    while (count-- > 0) {
        details_add_frame(page, &frames[count], work->options->display.names,
                          arena_text(&page->arena, frames[count].name), call);
        if (call != NONE)
            call = work->document->trace.calls->parent[call];
    }
    arena_free(&arena);
    return true;
}

static const struct job_type throw_job = { "reading the stack", describe_throw, pane_job_finish,
                                           pane_job_release };

void throw_show(struct app *app, const struct exception *exception, size_t like_it)
{
    struct throw_order *order = allocate(1, sizeof *order);
    order->exception = *exception;
    order->like_it = like_it;
    app_run_key_job(app, &throw_job, order);
}
