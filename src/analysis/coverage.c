#include "analysis/coverage.h"

#include "analysis/event_match.h"
#include "analysis/sources/table.h"
#include "base/text.h"
#include "events/kernel_keywords.h"
#include "events/known_events.h"

#include <inttypes.h>

#define RUNTIME "Microsoft-Windows-DotNETRuntime"

enum {
    KEYWORD_GC = 0x1,
    KEYWORD_GC_HANDLE = 0x2,
    KEYWORD_BINDER = 0x4,
    KEYWORD_LOADER = 0x8,
    KEYWORD_JIT = 0x10,
    KEYWORD_CONTENTION = 0x4000,
    KEYWORD_EXCEPTION = 0x8000,
    KEYWORD_THREADING = 0x10000,
    /* What `record` and the general profiles of dotnet-trace and PerfView all turn on. */
    USUAL_KEYWORDS = KEYWORD_GC | KEYWORD_BINDER | KEYWORD_LOADER | KEYWORD_JIT | KEYWORD_EXCEPTION,
};
enum { INFORMATIONAL = 4, VERBOSE = 5 };
enum { CLR_RUNTIME_START = 187, MANIFEST_EVENT = 65534, FIRST_WITH_MANAGED_DISPATCH = 9 };

/* What it takes to record the runtime's events, by ranges of their ids. */
static const struct requirement {
    uint32_t first, last;
    uint64_t keyword;
    unsigned level;
    const char *name;
} requirements[] = {
    { 1, 9, KEYWORD_GC, INFORMATIONAL, "GC" },
    { 10, 10, KEYWORD_GC, VERBOSE, "GC" },
    { 11, 14, KEYWORD_GC, INFORMATIONAL, "GC" },
    { 29, 29, KEYWORD_GC, VERBOSE, "GC" },
    { 30, 31, KEYWORD_GC_HANDLE, INFORMATIONAL, "GCHandle" },
    { 33, 33, KEYWORD_GC, VERBOSE, "GC" },
    { 35, 35, KEYWORD_GC, INFORMATIONAL, "GC" },
    { 44, 55, KEYWORD_THREADING, INFORMATIONAL, "Threading" },
    { 80, 80, KEYWORD_EXCEPTION, INFORMATIONAL, "Exception" },
    { 81, 81, KEYWORD_CONTENTION, INFORMATIONAL, "Contention" },
    { 90, 91, KEYWORD_CONTENTION, INFORMATIONAL, "Contention" },
    { 143, 143, KEYWORD_JIT, VERBOSE, "Jit" },
    { 145, 145, KEYWORD_JIT, VERBOSE, "Jit" },
    { 151, 157, KEYWORD_LOADER, INFORMATIONAL, "Loader" },
    { 202, 202, KEYWORD_GC, INFORMATIONAL, "GC" },
    { 204, 205, KEYWORD_GC, INFORMATIONAL, "GC" },
    { 250, 256, KEYWORD_EXCEPTION, INFORMATIONAL, "Exception" },
    { 290, 296, KEYWORD_BINDER, INFORMATIONAL, "Binder" },
};

static const struct requirement *requirement_of(uint32_t id)
{
    for (size_t i = 0; i < COUNT_OF(requirements); i++)
        if (id >= requirements[i].first && id <= requirements[i].last)
            return &requirements[i];
    return NULL;
}

/* What the runtime's events in a trace give away about how it was recorded. */
struct signs {
    bool has_runtime, has_start, is_verbose, has_wanted_event;
    uint64_t keywords;
};

static struct signs read_signs(const struct recording *recording, uint32_t wanted)
{
    struct signs signs = { 0 };
    const struct event_type *type;
    for (uint32_t i = 0; (type = event_type_at(recording->events, i)); i++) {
        if (type->provider != PROVIDER_CLR || type->id == MANIFEST_EVENT)
            continue;
        const struct requirement *requirement = requirement_of(type->id);
        signs.has_runtime = true;
        signs.has_start |= type->id == CLR_RUNTIME_START;
        signs.has_wanted_event |= type->id == wanted;
        signs.is_verbose |=
            type->level == VERBOSE || (requirement && requirement->level == VERBOSE);
        signs.keywords |= requirement ? requirement->keyword : 0;
    }
    return signs;
}

static bool has_method(const struct trace *trace, const char *type, const char *name)
{
    for (size_t i = 0; i < trace->methods.count; i++)
        if (strcmp(trace->methods.items[i].name, name) == 0 &&
            strcmp(trace->methods.items[i].type, type) == 0)
            return true;
    return false;
}

enum throws { MAY_HAVE_THROWN, HAS_THROWN, NEVER_THREW };

/*
 * From .NET 9 on, a throw runs managed code of the runtime, and a rundown lists all code that has
 * ever run. AppContext.Setup runs in every process, so it shows that the list is whole.
 */
static enum throws throws_so_far(const struct recording *recording)
{
    const struct event_stream *events = recording->events;
    if (recording->format->is_system_wide)
        return MAY_HAVE_THROWN;
    if (has_method(recording->trace, "System.Runtime.EH", "DispatchEx"))
        return HAS_THROWN;
    return recording->stats.runtime_version >= FIRST_WITH_MANAGED_DISPATCH &&
                   events->pointer_size == 8 &&
                   has_method(recording->trace, "System.AppContext", "Setup")
               ? NEVER_THREW
               : MAY_HAVE_THROWN;
}

/* A general profile has the GC's events beside something else; a special one has one subject. */
static bool is_general_profile(const struct recording *recording, struct signs signs)
{
    return (signs.keywords & KEYWORD_GC) &&
           (signs.keywords != KEYWORD_GC || event_stats_has(&recording->stats, KIND_THREAD_SAMPLE));
}

/* The keywords that are taken to have been on, although they logged nothing. */
static uint64_t silent_keywords(const struct recording *recording, struct signs signs)
{
    if (recording->stats.stated_keywords)
        return recording->stats.stated_keywords;
    /* Any other keyword would have logged something as the runtime started. */
    if (signs.has_start && signs.keywords == 0)
        return KEYWORD_EXCEPTION | KEYWORD_CONTENTION;
    if (!is_general_profile(recording, signs))
        return 0;

    uint64_t keywords = KEYWORD_EXCEPTION;
    /* Of dotnet-trace's profiles, neither the default (level 4) nor gc-verbose has contention. */
    if (signs.is_verbose && (signs.keywords & KEYWORD_JIT))
        keywords |= KEYWORD_CONTENTION;
    /* A process that was warm before the recording began need not load or compile anything. */
    if (!signs.has_start && event_stats_has(&recording->stats, KIND_THREAD_SAMPLE))
        keywords |= USUAL_KEYWORDS;
    return keywords;
}

/* NULL when the events were being recorded. */
static const char *doubt_about(const struct recording *recording, struct signs signs,
                               const struct requirement *wanted)
{
    if (!signs.has_runtime)
        return "the trace has no events of the .NET runtime's provider";
    if (!wanted)
        return "nothing in the trace shows that its keyword was on";
    if (wanted->level == VERBOSE && !signs.is_verbose)
        return "the trace has none of the runtime's events of level 5";
    if (signs.keywords & wanted->keyword)
        return NULL;

    enum throws throws =
        wanted->keyword == KEYWORD_EXCEPTION ? throws_so_far(recording) : MAY_HAVE_THROWN;
    if (throws == HAS_THROWN && signs.has_start)
        return "the program ran the code that throws exceptions, yet the trace has no event of one";
    if (throws == NEVER_THREW || (silent_keywords(recording, signs) & wanted->keyword))
        return NULL;
    return recording->stats.stated_keywords ? "the trace says that the keyword was off"
                                            : "nothing in the trace shows that the keyword was on";
}

bool coverage_of_runtime_event(const struct recording *recording, uint32_t id, struct buffer *why)
{
    const struct requirement *wanted = requirement_of(id);
    struct signs signs = read_signs(recording, id);
    const char *doubt = signs.has_wanted_event ? NULL : doubt_about(recording, signs, wanted);
    if (!doubt)
        return true;

    buffer_format(why, "%s. Record " RUNTIME " with ", doubt);
    if (wanted)
        buffer_format(why, "the %s keyword (0x%" PRIX64 ") at level %u", wanted->name,
                      wanted->keyword, wanted->level);
    else
        buffer_format(why, "the keyword of its event %" PRIu32, id);
    buffer_add_text(why, recording->format->advice[ADVICE_RUNTIME_STACKS]);
    return false;
}

static bool coverage_of_kernel_event(const struct recording *recording, uint32_t hook,
                                     struct buffer *why)
{
    const struct kernel_request *keyword = kernel_keyword_of_hook(hook);
    const struct event_type *type;
    for (uint32_t i = 0; keyword && (type = event_type_at(recording->events, i)); i++)
        if (type->provider == PROVIDER_KERNEL && kernel_request_covers(keyword, type->id))
            return true;
    if (keyword && (recording->stats.kernel_flags & keyword->flags))
        return true;
    buffer_format(
        why,
        "nothing in the trace shows that the keyword was on. Record the Windows kernel with %s%s",
        keyword ? "the keyword " : "that event's keyword", keyword ? keyword->name : "");
    return false;
}

static struct event_matcher *matcher_of(const char *pattern)
{
    struct error ignored;
    return event_matcher_new((struct texts){ &pattern, 1 }, (struct texts){ 0 }, &ignored);
}

/* Whether the pattern chooses some type of event that the trace has. */
static bool occurs(const struct recording *recording, const char *pattern)
{
    struct event_matcher *matcher = matcher_of(pattern);
    const struct event_type *type;
    bool found = false;
    for (uint32_t i = 0; matcher && !found && (type = event_type_at(recording->events, i)); i++)
        found = event_matcher_accepts_type(matcher, type);
    event_matcher_free(matcher);
    return found;
}

/* A provider whose events are known by name even when a trace has none of them. */
struct known_names {
    const char *provider;
    const struct known_events *events;
    bool (*coverage)(const struct recording *recording, uint32_t id, struct buffer *why);
};

/* One recorded event among the chosen will do. `why` is about the first of the others. */
static bool covers_known_event(const struct recording *recording, const char *pattern,
                               struct known_names known, struct buffer *why)
{
    struct event_matcher *matcher = matcher_of(pattern);
    struct buffer later = { 0 };
    bool is_covered = false;
    for (uint32_t i = 0; matcher && !is_covered && i < known.events->count; i++) {
        const struct known_event *event = &known.events->items[i];
        struct event_type type = { .index = i,
                                   .provider_name = known.provider,
                                   .name = event->name };
        is_covered = event->name && event_matcher_accepts_type(matcher, &type) &&
                     known.coverage(recording, event->id, why->size ? &later : why);
    }
    buffer_free(&later);
    event_matcher_free(matcher);
    return is_covered;
}

/*
 * Whether a bare name may be taken for an event of the program's own provider. A nettrace has just
 * the providers that were asked for, but an ETL file has many, so there it must be the only one.
 */
static bool has_own_provider(const struct recording *recording)
{
    const struct event_type *type, *first = NULL;
    bool has_own = false, has_several = false;
    for (uint32_t i = 0; (type = event_type_at(recording->events, i)); i++) {
        if (type->provider != PROVIDER_OTHER)
            continue;
        first = first ? first : type;
        has_several |= !guid_equal(&type->provider_guid, &first->provider_guid);
        has_own |= !text_starts_with(type->provider_name, "System.") &&
                   !text_starts_with(type->provider_name, "Microsoft");
    }
    return has_own && !(recording->format->is_system_wide && has_several);
}

/* An EventSource describes an event only once it has written one, so its others must vouch for it.
 */
static bool covers_provider(const struct recording *recording, const char *pattern)
{
    const char *slash = text_starts_with(pattern, "re:") ? NULL : strchr(pattern, '/');
    if (!slash)
        return has_own_provider(recording);

    struct buffer family = { 0 };
    buffer_format(&family, "%.*s/*", (int)(slash - pattern), pattern);
    bool is_covered = occurs(recording, buffer_text(&family));
    buffer_free(&family);
    return is_covered;
}

bool coverage_of_events(const struct recording *recording, const char *pattern, struct buffer *why)
{
    const struct known_names runtime = { RUNTIME, &clr_events, coverage_of_runtime_event };
    const struct known_names kernel = { "Windows Kernel", &kernel_events,
                                        coverage_of_kernel_event };
    struct buffer reason = { 0 };
    bool is_covered = occurs(recording, pattern) ||
                      covers_known_event(recording, pattern, runtime, &reason) ||
                      (recording->format->is_of_windows &&
                       covers_known_event(recording, pattern, kernel, &reason)) ||
                      (reason.size == 0 && covers_provider(recording, pattern));
    if (!is_covered)
        buffer_add_text(why, reason.size
                                 ? buffer_text(&reason)
                                 : "nothing shows that its provider was recorded. Record it, or "
                                   "if `events --count` lists it, write PROVIDER/EVENT");
    buffer_free(&reason);
    return is_covered;
}

/* NONE unless the source is made of one of the runtime's events. */
static uint32_t runtime_event_of(const struct analysis *analysis)
{
    if (analysis == &exceptions_analysis)
        return CLR_THROW;
    if (analysis == &contention_analysis)
        return CLR_CONTENTION;
    return analysis == &alloc_analysis ? CLR_ALLOCATION_TICK : NONE;
}

bool source_may_be_empty(const char *name)
{
    const struct analysis *analysis = analysis_named(name);
    return !analysis || analysis == &event_analysis || runtime_event_of(analysis) != NONE;
}

bool coverage_of_source(const struct job *job, struct buffer *why)
{
    /* DebugTools' profiler reports exceptions along with calls. */
    if (job->analysis == &exceptions_analysis && job->trace->calls)
        return true;
    if (!job->choice)
        return coverage_of_runtime_event(job->recording, runtime_event_of(job->analysis), why);
    for (size_t i = 0; i < job->choice->events.count; i++)
        if (!coverage_of_events(job->recording, job->choice->events.items[i], why))
            return false;
    return true;
}
