/* The finding `exceptions`: one that nothing handled, or a storm of caught ones. */
#include "findings/kinds.h"

#include "base/number.h"
#include "base/text.h"
#include "pattern/patterns.h"
#include "query/exceptions/exceptions.h"
#include "query/own_code.h"
#include "tables/stack_rows.h"

#include <math.h>

enum { MOST_FINDINGS = 2, LONGEST_MESSAGE = 160 };

struct throwers {
    const struct trace *trace;
    const struct source *source; /* has the throwing stacks, or is NULL */
    struct own_code *own;
};

/* Returns the user's method that is nearest to the throw, or NONE. */
static uint32_t thrower_of(const struct throwers *throwers, const struct exception *exception)
{
    return throwers->source && exception->stack != NONE
               ? own_code_frame(throwers->own, &throwers->source->stacks, exception->stack)
               : NONE;
}

/* Each await throws an exception anew, so among equals the earliest thrower is its cause. */
static const struct exception *typical_member(const struct throwers *throwers,
                                              const struct exception_group *group)
{
    const struct exception *typical = group->members[0];
    struct map counts = { 0 };
    double most = 0;

    for (size_t i = 0; i < group->count; i++) {
        uint32_t frame = thrower_of(throwers, group->members[i]);
        map_put(&counts, frame, map_get_or_put(&counts, frame, 0) + 1);
    }
    for (size_t i = 0; i < group->count; i++) {
        double count = map_get(&counts, thrower_of(throwers, group->members[i]));
        if (count > 1.1 * most) {
            most = count;
            typical = group->members[i];
        }
    }
    map_free(&counts);
    return typical;
}

static bool is_alike(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

/*
 * Returns the first throw of the one that went unhandled, or NULL. One whose thread lived to throw
 * again has only lost the event of its catch.
 */
static const struct exception *fatal_member(const struct exception_group *group)
{
    enum { RETHROWN_WITHIN_MS = 100 };
    struct map survivors = { 0 };
    size_t at = group->count;

    while (at-- > 0 && (group->members[at]->status != EXCEPTION_INCOMPLETE ||
                        map_get(&survivors, (uint64_t)group->members[at]->tid) != NONE))
        map_put(&survivors, (uint64_t)group->members[at]->tid, 0);
    map_free(&survivors);
    if (at == SIZE_MAX)
        return NULL;
    const struct exception *fatal = group->members[at], *first = fatal;
    while (at-- > 0 && is_alike(group->members[at]->message, fatal->message) &&
           first->time_ms - group->members[at]->time_ms < RETHROWN_WITHIN_MS)
        first = group->members[at];
    return first;
}

/* The evidence of a crash is the stack that led to it, and that of a storm its count. */
static void show_throws(struct inquiry *inquiry, struct finding *finding,
                        const struct exception *example, bool is_fatal)
{
    const char *name = short_type_name(example->type);

    if (is_fatal && example->type && example->stack != NONE)
        finding_show(inquiry, finding, "tree", "--source", "exceptions", "--include",
                     arena_format(inquiry->arena, "*%.*s*", (int)strcspn(name, "`["), name), NULL);
    else
        finding_show(inquiry, finding, "exceptions", "--type",
                     example->type ? pattern_exactly(inquiry->arena, example->type) : "*",
                     is_fatal ? NULL : "--count", NULL);
}

static bool is_storm(const struct inquiry *inquiry, const struct exception_group *group)
{
    double count = (double)group->count, span_ms = inquiry->span_ms;

    return count >= finding_threshold(inquiry, "least_count") &&
           count * 1000 >= finding_threshold(inquiry, "least_per_second") * span_ms;
}

static void add_group(struct inquiry *inquiry, const struct throwers *throwers,
                      const struct exception_group *group)
{
    /* A storm always has some in flight when its recording is stopped, and a crash cuts the file.
     */
    const struct event_stream *events = inquiry->document->events;
    const struct exception *fatal =
        is_storm(inquiry, group) && !(events && events->is_cut) ? NULL : fatal_member(group);
    if (!fatal && !is_storm(inquiry, group))
        return;

    const struct exception *example = fatal ? fatal : typical_member(throwers, group);
    uint32_t thrower = thrower_of(throwers, example);
    const char *frame = example->thrown_frame;
    struct buffer text = { 0 };

    if (fatal)
        buffer_format(&text, "Unhandled %s", short_type_name(example->type));
    else
        buffer_format(&text, "%s %s%s in %s", number_grouped((double)group->count, 0).text,
                      short_type_name(example->type),
                      text_ends_with(short_type_name(example->type), "Exception") ? "s" : "",
                      finding_time(inquiry, inquiry->span_ms));
    if (thrower != NONE) {
        struct frame own = frames_get(&throwers->trace->frames, thrower);
        buffer_add_text(&text, ", thrown in ");
        name_add_as_written(&text, &own);
        frame = own.name;
    } else if (frame) {
        buffer_format(&text, ", thrown in %s", without_namespace(frame));
    }
    if (!fatal && example->handled_frame && !strstr(frame ? frame : "", example->handled_frame))
        buffer_format(&text, " and caught in %s",
                      short_method_name(inquiry->arena, example->handled_frame));
    if (example->message && *example->message)
        buffer_format(&text, ": %.*s", (int)text_fit(example->message, LONGEST_MESSAGE),
                      example->message);

    double cost_ms = (double)group->count * finding_threshold(inquiry, "throw_ms");
    struct finding *finding =
        finding_add(inquiry, fatal ? INFINITY : cost_ms, frame, "%s%s", buffer_text(&text),
                    text_ends_with(buffer_text(&text), ".") ? "" : ".");
    finding->subject = example->type ? arena_text(inquiry->arena, example->type) : NULL;
    show_throws(inquiry, finding, example, fatal);
    buffer_free(&text);
}

static bool find_exceptions(struct inquiry *inquiry, struct error *error)
{
    const struct trace *trace = &inquiry->document->trace;
    struct exception_list list = { 0 };
    struct exception_group *groups;
    struct throwers throwers = { trace, NULL, NULL };
    bool ok =
        exceptions_select(inquiry->document, &inquiry->query, &list, inquiry->progress, error) &&
        (throwers.own = own_code_new(&trace->frames, NULL, &inquiry->query, error));

    throwers.source = inquiry->document->recording ? trace_find_source(trace, "exceptions") : NULL;
    size_t most = inquiry->found.count + MOST_FINDINGS;
    size_t count = ok ? exceptions_group(&list, false, inquiry->arena, &groups) : 0;
    for (size_t i = 0; i < count && inquiry->found.count < most; i++)
        add_group(inquiry, &throwers, &groups[i]);
    own_code_free(throwers.own);
    exception_list_free(&list);
    return ok;
}

const struct finding_kind exceptions_kind = {
    .name = "exceptions",
    .is_alarm = true,
    .find = find_exceptions,
};
