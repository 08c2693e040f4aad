#include "findings/blame.h"

#include "base/text.h"
#include "query/own_code.h"

struct frame_time {
    double ms, await_ms;
    /* This is the caller that has most of its time, if one has, and its lead over the others. */
    uint32_t caller;
    double lead_ms;
};

/* A caller with this lead has nine tenths of the time or more. */
#define CLEAR_LEAD 0.8

static void add_time(struct frame_time *time, uint32_t caller, double ms, bool is_await)
{
    time->ms += ms;
    time->await_ms += is_await ? ms : 0;
    time->lead_ms += caller == time->caller ? ms : -ms;
    if (time->lead_ms < 0) {
        time->caller = caller;
        time->lead_ms = -time->lead_ms;
    }
}

static const char *words_of(struct inquiry *inquiry, const struct frame *frame)
{
    struct buffer text = { 0 };

    name_add_as_written(&text, frame);
    return arena_take(inquiry->arena, &text);
}

/* The method may be anybody's helper. But a lambda or Main says no more than the route does. */
static const char *caller_of(struct inquiry *inquiry, const struct frame_time *time,
                             const char *method)
{
    if (time->caller == NONE || time->lead_ms < CLEAR_LEAD * time->ms)
        return NULL;

    struct frame frame = frames_get(&inquiry->document->trace.frames, time->caller);
    const char *words = words_of(inquiry, &frame);
    return strcmp(words, method) == 0 || strchr(words, '(') || text_ends_with(words, ".Main")
               ? NULL
               : words;
}

const struct operation_time *blame_gather(struct inquiry *inquiry, struct error *error)
{
    const struct collected *collected;

    return document_collect(inquiry->document, &operation_time_collector, &collected,
                            inquiry->progress, error)
               ? operation_time_of(collected)
               : NULL;
}

static void name_heaviest(struct inquiry *inquiry, const struct frame_time *times,
                          struct blame *blame)
{
    const struct frames *frames = &inquiry->document->trace.frames;
    uint32_t heaviest = NONE;

    for (uint32_t id = 0; id < frames_count(frames); id++)
        if (times[id].ms > (heaviest == NONE ? 0 : times[heaviest].ms))
            heaviest = id;
    if (heaviest == NONE)
        return;
    struct frame frame = frames_get(frames, heaviest);
    blame->frame = frame.name;
    blame->method = words_of(inquiry, &frame);
    blame->caller = caller_of(inquiry, &times[heaviest], blame->method);
    blame->frame_ms = times[heaviest].ms * bursts_scale(&inquiry->document->recording->stats.bursts,
                                                        inquiry->document->trace.duration_ms);
    blame->is_await = 2 * times[heaviest].await_ms > times[heaviest].ms;
}

bool blame_operations(struct inquiry *inquiry, bool *is_suspect, struct blame *blame,
                      struct error *error)
{
    const struct operation_time *time = blame_gather(inquiry, error);
    const struct frames *frames = &inquiry->document->trace.frames;
    struct own_code *own = time ? own_code_new(frames, NULL, &inquiry->query, error) : NULL;

    if (!own)
        return false;
    const struct source *source =
        recording_collected(inquiry->document->recording, &operation_time_collector)->source;
    const struct operation *list = time->operations.list.items;
    struct frame_time *times = allocate(frames_count(frames), sizeof *times);

    *blame = (struct blame){ 0 };
    for (size_t i = 0; i < time->operations.list.count; i++)
        is_suspect[i] |= list[i].parent != NONE && is_suspect[list[i].parent];
    for (size_t i = 0; i < source->samples.count; i++) {
        const struct sample *sample = &source->samples.items[i];
        if (time->owners.list.items[i] == NONE || !is_suspect[time->owners.list.items[i]])
            continue;
        enum marker kind = frames_marker(frames, stacks_get(&source->stacks, sample->stack).frame);
        uint32_t id = own_code_stack(own, &source->stacks, sample->stack);
        if (id == NONE)
            continue;
        struct stack stack = stacks_get(&source->stacks, id);
        add_time(&times[stack.frame], own_code_frame(own, &source->stacks, stack.caller),
                 sample->weight, kind == MARKER_AWAIT_TIME);
    }
    name_heaviest(inquiry, times, blame);
    free(times);
    own_code_free(own);
    return true;
}

bool blame_is_taken(const struct inquiry *inquiry, const char *frame, bool is_own_work)
{
    for (size_t i = 0; i < inquiry->found.count; i++) {
        const struct finding *other = &inquiry->found.items[i];
        if (other->kind != inquiry->kind && other->kind->is_alarm &&
            ((frame && other->frame && strcmp(other->frame, frame) == 0) ||
             (!is_own_work && other->fills_pool)))
            return true;
    }
    return false;
}
