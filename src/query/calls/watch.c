#include "query/calls/watch.h"

#include <math.h>

bool call_watch_init(struct call_watch *watch, const struct trace *trace, const struct query *query,
                     struct error *error)
{
    *watch = (struct call_watch){ 0 };
    bool has_tree_mode = query->shape.unique != UNIQUE_OFF && query->shape.unique != UNIQUE_FIRST;
    const char *option = query->filters.through.count > 0 ? "--through"
                         : query->shape.focus.count > 0   ? "--focus"
                         : query->filters.roots           ? "--roots"
                         : has_tree_mode                  ? "this mode of --unique"
                                                          : NULL;
    if (option)
        return FAIL(error, ERROR_USAGE,
                    "%s needs the whole tree, and --follow prints each call as it comes; "
                    "--called-from and plain --unique do work",
                    option);
    return call_filter_init(&watch->filter, trace, query, error);
}

static bool is_target(struct call_watch *watch, const struct calls *calls, uint32_t call)
{
    if (!call_filter_accepts(&watch->filter, calls, watch->marks.items, call))
        return false;
    bool *is_seen = &watch->is_seen.items[calls->frame[call]];
    bool is_repeat = *is_seen && watch->filter.query->shape.unique == UNIQUE_FIRST;
    *is_seen = true;
    return !is_repeat && call_filter_has_sequence(&watch->filter, calls->sequence[call]);
}

static void look_at(struct call_watch *watch, const struct calls *calls, uint32_t call)
{
    uint8_t *marks = watch->marks.items;
    bool is_descendant = watch->filter.query->filters.descendants && marks[call] & MARK_IN_SCOPE &&
                         marks[calls->parent[call]] & MARK_DRAWN;
    if (is_target(watch, calls, call) || is_descendant) {
        marks[call] |= MARK_DRAWN;
        ARRAY_PUSH(watch->found, call);
    } else if (watch->filter.tests_values && calls->kind[call] == CALL_DETAILED && calls->span &&
               isnan(calls->span[call].end_ms)) {
        ARRAY_PUSH(watch->running, call);
    }
}

void call_watch_update(struct call_watch *watch)
{
    const struct trace *trace = watch->filter.trace;
    const struct calls *calls = trace->calls;
    uint32_t first = (uint32_t)watch->marks.count;
    ARRAY_EXTEND(watch->marks, calls->count);
    ARRAY_EXTEND(watch->thread, calls->count);
    ARRAY_EXTEND(watch->is_seen, frames_count(&trace->frames));
    call_filter_learn(&watch->filter, calls);
    call_filter_mark_scope(&watch->filter, calls, watch->marks.items, first);

    /* The list refills from its start, never past the entry being read. */
    size_t running = watch->running.count;
    watch->found.count = watch->running.count = 0;
    for (size_t i = 0; i < running; i++)
        look_at(watch, calls, watch->running.items[i]);

    for (uint32_t call = first; call < calls->count; call++) {
        if (calls->kind[call] == CALL_THREAD) {
            watch->thread.items[call] =
                (uint32_t)(calls_thread_of(calls, call) - calls->threads.items);
        } else {
            watch->thread.items[call] = watch->thread.items[calls->parent[call]];
            look_at(watch, calls, call);
        }
    }
}

const struct call_thread *call_watch_thread(const struct call_watch *watch, uint32_t call)
{
    return &watch->filter.trace->calls->threads.items[watch->thread.items[call]];
}

void call_watch_free(struct call_watch *watch)
{
    call_filter_free(&watch->filter);
    ARRAY_FREE(watch->found);
    ARRAY_FREE(watch->marks);
    ARRAY_FREE(watch->thread);
    ARRAY_FREE(watch->is_seen);
    ARRAY_FREE(watch->running);
}
