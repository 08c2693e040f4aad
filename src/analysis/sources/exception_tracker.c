#include "analysis/sources/exception_tracker.h"

enum phase { SEARCHING, IN_FILTER, IN_FINALLY, IN_CATCH, PHASE_COUNT };

/* Only a thread's innermost flight changes its phase, so `enclosing` never goes stale. */
struct flight {
    size_t exception;
    uint32_t outer; /* 1 + the flight during which it was thrown, or 0 */
    uint32_t enclosing[PHASE_COUNT]; /* 1 + the nearest outer flight in each phase, or 0 */
    uint32_t again; /* 1 + the flight that threw it again, or 0 */
    uint32_t handler_depth; /* in its stack, from the root; 0 when unknown */
    enum phase phase;
};

static uint32_t *top_of(struct flights *flights, uint32_t thread)
{
    ARRAY_EXTEND(flights->tops, (size_t)thread + 1);
    return &flights->tops.items[thread];
}

static struct flight *flight_at(const struct flights *flights, uint32_t link)
{
    return link ? &flights->list.items[link - 1] : NULL;
}

static struct exception *exception_of(const struct flights *flights, const struct flight *flight)
{
    return &flights->trace->exceptions.items[flight->exception];
}

/* The link to that flight or the nearest outer one that is in `phase`; or 0. */
static uint32_t nearest_in(const struct flights *flights, uint32_t link, enum phase phase)
{
    const struct flight *flight = flight_at(flights, link);

    return !flight || flight->phase == phase ? link : flight->enclosing[phase];
}

static void set_outer(const struct flights *flights, struct flight *flight, uint32_t link)
{
    flight->outer = link;
    for (enum phase phase = SEARCHING; phase < PHASE_COUNT; phase++)
        flight->enclosing[phase] = nearest_in(flights, link, phase);
}

void flights_throw(struct flights *flights, uint32_t thread, unsigned flags)
{
    uint32_t *top = top_of(flights, thread), link = (uint32_t)flights->list.count + 1;
    struct flight *outer = flight_at(flights, *top);
    struct flight flight = { .exception = flights->trace->exceptions.count - 1 };

    set_outer(flights, &flight, *top);
    if (outer && outer->phase == IN_CATCH && (flags & THROW_AGAIN) &&
        exception_of(flights, outer)->type == ARRAY_LAST(flights->trace->exceptions).type) {
        outer->again = link;
        set_outer(flights, &flight, outer->outer);
    } else if (outer && outer->phase == SEARCHING && !(flags & THROW_NESTED)) {
        /* The thread lives on, though no managed code caught that one. */
        exception_of(flights, outer)->status = EXCEPTION_UNMANAGED_CAUGHT;
    } else if (outer && (outer->phase == IN_CATCH || outer->phase == IN_FINALLY)) {
        /* Until the end of its block proves otherwise. */
        exception_of(flights, outer)->status = EXCEPTION_SUPERSEDED;
    }
    ARRAY_PUSH(flights->list, flight);
    *top = link;
}

static bool is_method(const struct frame *frame, const char *name)
{
    size_t length = strlen(frame->type);

    return length > 0 && strncmp(name, frame->type, length) == 0 && name[length] == '.' &&
           strcmp(name + length + 1, frame->method) == 0;
}

/* Of the innermost frame of that method; 0 if the stack has none, or is too deep to search. */
static uint32_t depth_of(struct flights *flights, uint32_t stack, const char *method)
{
    uint32_t depth = 0;

    for (int i = 0; stack != NONE && i < MOST_FRAMES_SEARCHED; i++) {
        uint32_t id = stacks_get(flights->stacks, stack).frame;
        if (depth > 0) {
            depth++;
        } else if (frames_kind(&flights->trace->frames, id) == FRAME_CODE) {
            struct frame frame = frames_get(&flights->trace->frames, id);
            depth = is_method(&frame, method);
        }
        stack = stacks_get(flights->stacks, stack).caller;
    }
    flights->met_deep_stack |= stack != NONE;
    return stack == NONE ? depth : 0;
}

void flights_catch(struct flights *flights, uint32_t thread, const char *handler)
{
    struct flight *flight = flight_at(flights, *top_of(flights, thread)), *outer;

    if (!flight)
        return;
    struct exception *exception = exception_of(flights, flight);
    exception->status = EXCEPTION_CAUGHT;
    exception->handled_frame = handler;
    flight->phase = IN_CATCH;
    flight->handler_depth = handler ? depth_of(flights, exception->stack, handler) : 0;

    /* A handler further out than that of an earlier exception has unwound its catch block. */
    while ((outer = flight_at(flights, flight->outer)) && flight->handler_depth > 0 &&
           outer->phase == IN_CATCH && flight->handler_depth < outer->handler_depth)
        set_outer(flights, flight, outer->outer);
}

/* The innermost flight in that phase, which those thrown since have not outlived. */
static struct flight *unwind_to(struct flights *flights, uint32_t *top, enum phase phase)
{
    uint32_t link = nearest_in(flights, *top, phase);

    if (link)
        *top = link;
    return flight_at(flights, link);
}

static void end_filter(struct flights *flights, uint32_t *top)
{
    struct flight *inner = flight_at(flights, *top), *flight = unwind_to(flights, top, IN_FILTER);

    if (!flight)
        return;
    flight->phase = SEARCHING;
    for (; inner != flight; inner = flight_at(flights, inner->outer))
        if (exception_of(flights, inner)->status == EXCEPTION_INCOMPLETE)
            exception_of(flights, inner)->status = EXCEPTION_UNHANDLED_IN_FILTER;
}

void flights_step(struct flights *flights, uint32_t thread, enum event_kind kind)
{
    uint32_t *top = top_of(flights, thread);
    struct flight *flight = flight_at(flights, *top);

    if (!flight)
        return;
    if (kind == KIND_FILTER || kind == KIND_FINALLY) {
        flight->phase = kind == KIND_FILTER ? IN_FILTER : IN_FINALLY;
        exception_of(flights, flight)->status = EXCEPTION_INCOMPLETE;
    } else if (kind == KIND_FILTER_END) {
        end_filter(flights, top);
    } else if (kind == KIND_FINALLY_END && (flight = unwind_to(flights, top, IN_FINALLY))) {
        flight->phase = SEARCHING;
        exception_of(flights, flight)->status = EXCEPTION_INCOMPLETE;
    } else if (kind == KIND_CATCH_END && (flight = unwind_to(flights, top, IN_CATCH))) {
        exception_of(flights, flight)->status = EXCEPTION_CAUGHT;
        *top = flight->outer;
    }
}

void flights_end_thread(struct flights *flights, uint32_t thread)
{
    const struct flight *flight = flight_at(flights, *top_of(flights, thread));

    if (flight && flight->phase == IN_CATCH &&
        exception_of(flights, flight)->status == EXCEPTION_CAUGHT)
        exception_of(flights, flight)->status = EXCEPTION_INCOMPLETE;
}

void flights_conclude(struct flights *flights, size_t first_exception)
{
    for (size_t i = flights->list.count; i-- > 0;) {
        const struct flight *flight = &flights->list.items[i];
        if (flight->exception < first_exception)
            return;
        if (!flight->again)
            continue;
        struct exception *first = exception_of(flights, flight);
        const struct exception *last = exception_of(flights, flight_at(flights, flight->again));
        first->status = last->status;
        if (last->handled_frame)
            first->handled_frame = last->handled_frame;
    }
}

void flights_free(struct flights *flights)
{
    ARRAY_FREE(flights->list);
    ARRAY_FREE(flights->tops);
}
