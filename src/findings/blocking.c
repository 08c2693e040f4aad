#include "findings/blocking.h"

#include "base/number.h"

#include "analysis/operations/operations.h"
#include "pattern/patterns.h"

const struct blocking *inquiry_blocking(struct inquiry *inquiry, struct error *error)
{
    if (inquiry->blocking)
        return inquiry->blocking;

    struct blocking *blocking = inquiry->blocking = allocate(1, sizeof *blocking);
    if (!tracks_exist(inquiry->document, TRACKS_FOR_WAITS))
        return blocking;
    if (!tracks_init(&blocking->tracks, inquiry->document, &inquiry->query, TRACKS_FOR_WAITS,
                     inquiry->progress, error))
        return NULL;
    blocking->waits = waits_of(&blocking->tracks, false);
    return blocking;
}

void blocking_free(struct blocking *blocking)
{
    if (!blocking)
        return;
    waits_free(&blocking->waits);
    tracks_free(&blocking->tracks);
    free(blocking);
}

bool site_is_blamable(const struct tracks *tracks, const struct site *site)
{
    return site->is_own || tracks->sites.stacks[site->slot].facts & FACT_IN_REQUEST;
}

bool site_is_blamed(const struct inquiry *inquiry, const struct tracks *tracks,
                    const struct site *site)
{
    const char *name = tracks_frame(tracks, site->frame).name;

    for (size_t i = 0; name && i < inquiry->found.count; i++)
        if (inquiry->found.items[i].frame && strcmp(inquiry->found.items[i].frame, name) == 0)
            return true;
    return false;
}

const char *frame_words(struct inquiry *inquiry, const struct tracks *tracks, uint32_t frame)
{
    struct frame named = tracks_frame(tracks, frame);
    struct buffer text = { 0 };

    name_add_as_written(&text, &named);
    return arena_take(inquiry->arena, &text);
}

/* Returns the request that the thread both began and ended, and was serving at that time; or NULL.
 */
static const char *request_at(const struct operations *operations, uint32_t thread, double time_ms)
{
    for (size_t i = operations->list.count; i-- > 0;) {
        const struct operation *operation = &operations->list.items[i];
        const struct operation_group *group = &operations->groups.items[operation->group];

        if (operation->thread == thread && operation->start_ms <= time_ms &&
            group->role == OPERATION_REQUEST)
            return operation->stop_ms >= time_ms && !operation->has_moved ? group->name : NULL;
    }
    return NULL;
}

/* Returns the request of the site's longest stretch, if the trace has requests; or NULL. */
static const char *request_of(const struct inquiry *inquiry, const struct tracks *tracks,
                              const struct site *site)
{
    const struct recording *recording = inquiry->document->recording;
    const struct collected *collected =
        recording ? recording_collected(recording, &operations_collector) : NULL;
    struct stretch longest = { 0 };
    uint32_t thread = NONE;

    for (size_t t = 0; collected && t < tracks->list.count; t++) {
        for (size_t i = tracks->list.items[t].first; i < tracks->list.items[t].end; i++) {
            const struct stretch *stretch = &tracks->stretches.items[i];
            if (stretch_site(tracks, stretch) == site && stretch->length > longest.length) {
                longest = *stretch;
                thread = tracks->list.items[t].thread;
            }
        }
    }
    return thread == NONE
               ? NULL
               : request_at(collected->state, thread, longest.start_ms + longest.length / 2);
}

/* ASP.NET calls a handler from a compiled expression, into which the JIT inlines a small one. */
const char *site_words(struct inquiry *inquiry, const struct tracks *tracks,
                       const struct site *site)
{
    struct frame frame = tracks_frame(tracks, site->frame);

    if (site->is_own || !(tracks->sites.stacks[site->slot].facts & FACT_IN_REQUEST) ||
        (strcmp(frame.type, "dynamicClass") != 0 && !strstr(frame.type, "MethodExecutor")))
        return frame_words(inquiry, tracks, site->frame);

    const char *request = request_of(inquiry, tracks, site);
    return request ? arena_format(inquiry->arena, "the handler of %s", request)
                   : "a request handler that the JIT inlined";
}

/* Returns " in Thread.Sleep" for what the site calls, or "". */
static const char *call_words(struct inquiry *inquiry, const struct tracks *tracks,
                              const struct site *site)
{
    uint32_t call = tracks->sites.stacks[site->slot].call;

    return call == NONE
               ? ""
               : arena_format(inquiry->arena, " in %s", frame_words(inquiry, tracks, call));
}

const char *total_words(struct inquiry *inquiry, const struct tracks *tracks, double ms)
{
    return tracks->bursts.list.count == 0 ? finding_time(inquiry, ms)
                                          : arena_format(inquiry->arena, "about %s",
                                                         finding_time(inquiry, tracks->scale * ms));
}

const char *count_words(struct inquiry *inquiry, const struct tracks *tracks,
                        const struct wait_row *row, const char *noun)
{
    if (!tracks->source->has_times || row->count < 2 || tracks->bursts.list.count > 0)
        return "";
    return arena_format(inquiry->arena, " (%s %s, up to %s)",
                        number_grouped((double)row->count, 0).text, noun,
                        finding_time(inquiry, row->max_ms));
}

const char *reason_words(enum wait_reason reason)
{
    static const char *const words[WAIT_REASON_COUNT] = {
        [WAIT_LOCK] = "a lock",
        [WAIT_SEMAPHORE] = "a semaphore",
        [WAIT_EVENT] = "an event",
        [WAIT_TASK] = "a task",
        [WAIT_JOIN] = "a thread",
        [WAIT_SLEEP] = "a timer",
        [WAIT_IO] = "I/O",
        [WAIT_DISK] = "the disk",
        [WAIT_NETWORK] = "the network",
        [WAIT_PAGE_FAULT] = "paging",
        [WAIT_CORE] = "a core",
    };

    return words[reason] ? words[reason] : "the kernel";
}

/* A method that the holder calls may be anybody's helper, so its caller is named with it. */
const char *holder_words(struct inquiry *inquiry, const struct tracks *tracks,
                         const struct wait_row *row)
{
    if (row->ender.site == NONE || row->ender.frame == NONE)
        return "";

    const struct site *site = &tracks->sites.list.items[row->ender.site];
    uint32_t waiter = tracks->sites.list.items[row->site].frame,
             caller = tracks_own_caller(tracks, site);
    bool has_caller = caller != NONE && caller != waiter && site->frame != waiter;
    const char *call = call_words(inquiry, tracks, site);

    return arena_format(inquiry->arena, " Its holder %s %s%s%s%s%s.",
                        row->ender.evidence == ENDER_LIKELY ? "is probably in" : "is in",
                        has_caller ? frame_words(inquiry, tracks, caller) : "",
                        has_caller ? " > " : "", site_words(inquiry, tracks, site),
                        *call && site->reason != WAIT_NONE ? "," : "",
                        site->reason != WAIT_NONE ? call : "");
}

void show_wait(struct inquiry *inquiry, struct finding *finding, const struct tracks *tracks,
               const struct site *site)
{
    struct frame frame = tracks_frame(tracks, site->frame);
    struct buffer name = { 0 };

    name_add(&name, &frame, NAME_SHORT);
    finding_show(inquiry, finding, "waits", "--rows",
                 pattern_exactly(inquiry->arena, buffer_text(&name)), NULL);
    buffer_free(&name);
}
