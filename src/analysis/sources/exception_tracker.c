#include "analysis/sources/exception_tracker.h"

enum phase { SEARCHING, IN_FILTER, IN_FINALLY, IN_CATCH, PHASE_COUNT };

/* Only a thread's innermost open throw changes its phase, so `enclosing` never goes stale. */
struct open_throw {
    size_t exception;
    uint32_t outer; /* 1 + the open throw during which it was thrown, or 0 */
    uint32_t enclosing[PHASE_COUNT]; /* 1 + the nearest outer open throw in each phase, or 0 */
    uint32_t again; /* 1 + the open throw that threw it again, or 0 */
    uint32_t handler_depth; /* in its stack, from the root; 0 when unknown */
    enum phase phase;
};

static uint32_t *top_of(struct exception_tracker *tracker, uint32_t thread)
{
    ARRAY_EXTEND(tracker->tops, (size_t)thread + 1);
    return &tracker->tops.items[thread];
}

static struct open_throw *open_throw_at(const struct exception_tracker *tracker, uint32_t link)
{
    return link ? &tracker->list.items[link - 1] : NULL;
}

static struct exception *exception_of(const struct exception_tracker *tracker,
                                      const struct open_throw *open)
{
    return &tracker->trace->exceptions.items[open->exception];
}

/* The link to that open throw or the nearest outer one that is in `phase`; or 0. */
static uint32_t nearest_in(const struct exception_tracker *tracker, uint32_t link, enum phase phase)
{
    const struct open_throw *open = open_throw_at(tracker, link);

    return !open || open->phase == phase ? link : open->enclosing[phase];
}

static void set_outer(const struct exception_tracker *tracker, struct open_throw *open,
                      uint32_t link)
{
    open->outer = link;
    for (enum phase phase = SEARCHING; phase < PHASE_COUNT; phase++)
        open->enclosing[phase] = nearest_in(tracker, link, phase);
}

void exception_tracker_throw(struct exception_tracker *tracker, uint32_t thread, unsigned flags)
{
    uint32_t *top = top_of(tracker, thread), link = (uint32_t)tracker->list.count + 1;
    struct open_throw *outer = open_throw_at(tracker, *top);
    struct open_throw open = { .exception = tracker->trace->exceptions.count - 1 };

    set_outer(tracker, &open, *top);
    if (outer && outer->phase == IN_CATCH && (flags & THROW_AGAIN) &&
        exception_of(tracker, outer)->type == ARRAY_LAST(tracker->trace->exceptions).type) {
        outer->again = link;
        set_outer(tracker, &open, outer->outer);
    } else if (outer && outer->phase == SEARCHING && !(flags & THROW_NESTED)) {
        /* The thread lives on, though no managed code caught that one. */
        exception_of(tracker, outer)->status = EXCEPTION_UNMANAGED_CAUGHT;
    } else if (outer && (outer->phase == IN_CATCH || outer->phase == IN_FINALLY)) {
        /* Until the end of its block proves otherwise. */
        exception_of(tracker, outer)->status = EXCEPTION_SUPERSEDED;
    }
    ARRAY_PUSH(tracker->list, open);
    *top = link;
}

static bool is_method(const struct frame *frame, const char *name)
{
    size_t length = strlen(frame->type);

    return length > 0 && strncmp(name, frame->type, length) == 0 && name[length] == '.' &&
           strcmp(name + length + 1, frame->method) == 0;
}

/* Of the innermost frame of that method; 0 if the stack has none, or is too deep to search. */
static uint32_t depth_of(struct exception_tracker *tracker, uint32_t stack, const char *method)
{
    uint32_t depth = 0;

    for (int i = 0; stack != NONE && i < MOST_FRAMES_SEARCHED; i++) {
        uint32_t id = stacks_get(tracker->stacks, stack).frame;
        if (depth > 0) {
            depth++;
        } else if (frames_kind(&tracker->trace->frames, id) == FRAME_CODE) {
            struct frame frame = frames_get(&tracker->trace->frames, id);
            depth = is_method(&frame, method);
        }
        stack = stacks_get(tracker->stacks, stack).caller;
    }
    tracker->met_deep_stack |= stack != NONE;
    return stack == NONE ? depth : 0;
}

void exception_tracker_catch(struct exception_tracker *tracker, uint32_t thread,
                             const char *handler)
{
    struct open_throw *open = open_throw_at(tracker, *top_of(tracker, thread)), *outer;

    if (!open)
        return;
    struct exception *exception = exception_of(tracker, open);
    exception->status = EXCEPTION_CAUGHT;
    exception->handled_frame = handler;
    open->phase = IN_CATCH;
    open->handler_depth = handler ? depth_of(tracker, exception->stack, handler) : 0;

    /* A handler further out than that of an earlier exception has unwound its catch block. */
    while ((outer = open_throw_at(tracker, open->outer)) && open->handler_depth > 0 &&
           outer->phase == IN_CATCH && open->handler_depth < outer->handler_depth)
        set_outer(tracker, open, outer->outer);
}

/* The innermost open throw in that phase, which those thrown since have not outlived. */
static struct open_throw *unwind_to(struct exception_tracker *tracker, uint32_t *top,
                                    enum phase phase)
{
    uint32_t link = nearest_in(tracker, *top, phase);

    if (link)
        *top = link;
    return open_throw_at(tracker, link);
}

static void end_filter(struct exception_tracker *tracker, uint32_t *top)
{
    struct open_throw *inner = open_throw_at(tracker, *top),
                      *open = unwind_to(tracker, top, IN_FILTER);

    if (!open)
        return;
    open->phase = SEARCHING;
    for (; inner != open; inner = open_throw_at(tracker, inner->outer))
        if (exception_of(tracker, inner)->status == EXCEPTION_INCOMPLETE)
            exception_of(tracker, inner)->status = EXCEPTION_UNHANDLED_IN_FILTER;
}

void exception_tracker_step(struct exception_tracker *tracker, uint32_t thread,
                            enum event_kind kind)
{
    uint32_t *top = top_of(tracker, thread);
    struct open_throw *open = open_throw_at(tracker, *top);

    if (!open)
        return;
    if (kind == KIND_FILTER || kind == KIND_FINALLY) {
        open->phase = kind == KIND_FILTER ? IN_FILTER : IN_FINALLY;
        exception_of(tracker, open)->status = EXCEPTION_INCOMPLETE;
    } else if (kind == KIND_FILTER_END) {
        end_filter(tracker, top);
    } else if (kind == KIND_FINALLY_END && (open = unwind_to(tracker, top, IN_FINALLY))) {
        open->phase = SEARCHING;
        exception_of(tracker, open)->status = EXCEPTION_INCOMPLETE;
    } else if (kind == KIND_CATCH_END && (open = unwind_to(tracker, top, IN_CATCH))) {
        exception_of(tracker, open)->status = EXCEPTION_CAUGHT;
        *top = open->outer;
    }
}

void exception_tracker_end_thread(struct exception_tracker *tracker, uint32_t thread)
{
    const struct open_throw *open = open_throw_at(tracker, *top_of(tracker, thread));

    if (open && open->phase == IN_CATCH && exception_of(tracker, open)->status == EXCEPTION_CAUGHT)
        exception_of(tracker, open)->status = EXCEPTION_INCOMPLETE;
}

void exception_tracker_conclude(struct exception_tracker *tracker, size_t first_exception)
{
    for (size_t i = tracker->list.count; i-- > 0;) {
        const struct open_throw *open = &tracker->list.items[i];
        if (open->exception < first_exception)
            return;
        if (!open->again)
            continue;
        struct exception *first = exception_of(tracker, open);
        const struct exception *last = exception_of(tracker, open_throw_at(tracker, open->again));
        first->status = last->status;
        if (last->handled_frame)
            first->handled_frame = last->handled_frame;
    }
}

void exception_tracker_free(struct exception_tracker *tracker)
{
    ARRAY_FREE(tracker->list);
    ARRAY_FREE(tracker->tops);
}
