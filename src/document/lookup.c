#include "document/lookup.h"

#include "analysis/pass.h"

struct wanted_stack {
    uint64_t number;
    struct event_frames *frames;
};

struct owner lookup_owner(const struct document *document, int64_t pid, int64_t tid, double time_ms)
{
    if (!document->recording)
        return (struct owner){ NONE, NONE };
    return process_table_find(&document->recording->process_table, (struct subject){ pid, tid },
                              time_ms);
}

struct owner lookup_event_owner(const struct document *document, const struct event *event)
{
    return document->recording ? recording_owner(document->recording, event)
                               : (struct owner){ NONE, NONE };
}

static void take_wanted(struct job *job, const struct record *record)
{
    const struct wanted_stack *wanted = job->state;

    if (record->event->number == wanted->number)
        job_note(job, record);
}

static void list_frames(struct job *job, const struct note *note)
{
    const struct wanted_stack *wanted = job->state;
    struct resolved_path path = resolver_path(&job->resolver, note);

    for (size_t i = 0; i < path.count; i++)
        ARRAY_PUSH(wanted->frames->list, path.steps[i].frame);
}

static const struct analysis one_stack = {
    .name = "stack",
    .unit = "count",
    .kinds = ALL_KINDS,
    .state_size = sizeof(struct wanted_stack),
    .take = take_wanted,
    .replay = list_frames,
};

struct search {
    struct pass *pass;
    uint64_t count;
    struct progress *progress;
    struct error *error;
    bool is_cancelled;
};

/* An event's stack comes with it or after it, and is whole once it holds no promise. */
static bool search_on(void *context, const struct event *event)
{
    enum { EVENTS_PER_UPDATE = 4096 };
    struct search *search = context;
    struct pass *pass = search->pass;

    pass_take(pass, event);
    if (++search->count % EVENTS_PER_UPDATE == 0 &&
        !progress_update(search->progress, event->number, search->error)) {
        search->is_cancelled = true;
        return false;
    }
    return pass->notes.list.count == 0 ||
           raw_stacks_is_promised(&pass->raw_stacks, pass->notes.list.items[0].raw_stack);
}

bool lookup_event_stack(struct document *document, uint64_t number, struct event_frames *frames,
                        struct progress *progress, struct error *error)
{
    struct event_stream *events = document->events;

    if (!events)
        return true;
    struct pass *pass = pass_new(document->recording, false);
    struct job *job = pass_add_job(pass, &one_stack, NULL, error);
    struct search search = { .pass = pass, .progress = progress, .error = error };

    *(struct wanted_stack *)job->state = (struct wanted_stack){ number, frames };
    progress_begin(progress, "finding the stack", events->event_count);
    events->ops->scan_from(events, number, (struct event_sink){ search_on, &search });
    pass_release(pass);
    bool ok = !search.is_cancelled && pass_replay(pass, progress, error);
    pass_free(pass);
    return ok;
}
