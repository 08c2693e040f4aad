#include "tui/panes/event.h"

#include "query/naming/naming.h"
#include "tui/panes/details.h"

#include <inttypes.h>

struct detail_order {
    struct pane *pane;
    struct event_list *const *events;
    uint64_t number;
};

static bool add_stack(struct page *page, const struct event_detail *detail, const struct work *work)
{
    double *weights = allocate(frames_count(&work->document->trace.frames), sizeof *weights);
    struct warnings warnings = { 0 };
    for (size_t i = 0; i < detail->frame_count; i++)
        weights[detail->frames[i]] = 1;
    struct naming *naming = naming_new(work->document, &work->options->query, weights, &warnings,
                                       work->progress, work->error);
    free(weights);
    warnings_free(&warnings);
    if (!naming)
        return false;
    page_add_heading(page,
                     detail->frame_count ? "Stack, innermost first" : "No stack was recorded");
    for (size_t i = 0; i < detail->frame_count; i++) {
        struct frame frame = naming_frame(naming, detail->frames[i]);
        details_add_frame(page, &frame, work->options->display.names, NULL, 0);
    }
    naming_free(naming);
    return true;
}

static bool describe_event(void *data, const struct work *work)
{
    struct detail_order *order = data;
    struct event_list *events = *order->events;
    struct event_detail detail;
    order->pane = pane_new("Event", "y copy", ACTION_DETAILS);
    struct page *page = &order->pane->page;
    if (!event_list_detail(events, event_list_row_of(events, order->number), &page->arena, &detail,
                           work->progress, work->error))
        return false;

    const struct event_row *row = &detail.row;
    page_add_heading(
        page, arena_format(&page->arena, "%s/%s", row->type->provider_name, row->type->name));
    page_add_field(page, "time", "%s ms", number_grouped(row->time_ms, 4).text);
    if (row->cpu != UINT32_MAX)
        page_add_field(page, "CPU", "%" PRIu32, row->cpu);
    if (row->pid != NO_ID)
        page_add_field(page, "process", "%s (%" PRId64 ")", row->process_name, row->pid);
    if (row->tid != NO_ID)
        page_add_field(page, "thread", "%" PRId64, row->tid);
    if (detail.names.count > 0)
        page_add_heading(page, "Fields");
    for (size_t i = 0; i < detail.names.count; i++)
        page_add_field(page, detail.names.items[i], "%s", detail.values.items[i]);
    return add_stack(page, &detail, work);
}

static const struct job_type detail_job = { "reading the event", describe_event, pane_job_finish,
                                            pane_job_release };

void event_show(struct app *app, struct event_list *const *events, uint64_t number)
{
    struct detail_order *order = allocate(1, sizeof *order);
    *order = (struct detail_order){ .events = events, .number = number };
    app_run_key_job(app, &detail_job, order);
}
