#include "findings/blocking.h"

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
    const char *words = arena_text(inquiry->arena, buffer_text(&text));
    buffer_free(&text);
    return words;
}

/* ASP.NET calls a handler from a compiled expression, into which the JIT inlines a small one. */
const char *site_words(struct inquiry *inquiry, const struct tracks *tracks,
                       const struct site *site)
{
    struct frame frame = tracks_frame(tracks, site->frame);

    if (!site->is_own && tracks->sites.stacks[site->slot].facts & FACT_IN_REQUEST &&
        (strcmp(frame.type, "dynamicClass") == 0 || strstr(frame.type, "MethodExecutor")))
        return "a request handler that the JIT inlined";
    return frame_words(inquiry, tracks, site->frame);
}

const char *call_words(struct inquiry *inquiry, const struct tracks *tracks,
                       const struct site *site)
{
    uint32_t call = tracks->sites.stacks[site->slot].call;

    return call == NONE
               ? ""
               : arena_format(inquiry->arena, " in %s", frame_words(inquiry, tracks, call));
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
