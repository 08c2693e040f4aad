/*
 * The finding `cpu`: the user's methods in which threads run, with the framework that they call.
 * What the runtime does for the recording's sake is below no such method, and so is not blamed.
 */
#include "base/number.h"
#include "findings/blocking.h"
#include "findings/kinds.h"
#include "query/diff/measure.h"
#include "query/threads/threads.h"

enum { MOST_NAMED = 2 };

struct runner {
    const struct site *site;
    struct time_use use;
};

static int busiest_first(const void *first, const void *second)
{
    const struct runner *a = first, *b = second;

    return a->use.running != b->use.running ? COMPARE(b->use.running, a->use.running)
                                            : COMPARE(a->site, b->site);
}

static void add_runner(struct buffer *text, struct inquiry *inquiry, const struct tracks *tracks,
                       const struct runner *runner, double all)
{
    struct number_text share = number_grouped(100 * runner->use.running / all, 0);
    uint32_t call = tracks->sites.stacks[runner->site->slot].call;

    buffer_format(text, "%s (", site_words(inquiry, tracks, runner->site));
    if (tracks->is_in_ms)
        buffer_format(text, "%s, ", total_words(inquiry, tracks, runner->use.running));
    buffer_format(text, "%s%%", share.text);
    if (time_use_is_mostly_native(runner->use))
        buffer_format(text, ", in native code%s%s", call == NONE ? "" : " under ",
                      call == NONE ? "" : frame_words(inquiry, tracks, call));
    buffer_add_char(text, ')');
}

static bool matters(const struct inquiry *inquiry, const struct tracks *tracks,
                    const struct runner *runner, double all)
{
    double ms = tracks->scale * runner->use.running;

    return ms > 0 && runner->use.running >= finding_threshold(inquiry, "least_of_running") * all &&
           (!tracks->is_in_ms ||
            (ms >= finding_threshold(inquiry, "least_ms") &&
             ms >= finding_threshold(inquiry,
                                     runner->site->is_own ? "least_share" : "framework_share") *
                       inquiry->span_ms));
}

static void report(struct inquiry *inquiry, const struct tracks *tracks,
                   const struct runner *runners, size_t count, double all)
{
    struct buffer text = { 0 };
    const struct site *first = NULL;
    bool has_native = false;
    double cost = 0;

    for (size_t i = 0, named = 0; i < count && named < MOST_NAMED; i++) {
        if (!site_is_blamable(tracks, runners[i].site))
            continue;
        if (!matters(inquiry, tracks, &runners[i], all))
            break;
        buffer_add_text(&text, named++ ? " and " : "");
        add_runner(&text, inquiry, tracks, &runners[i], all);
        first = first ? first : runners[i].site;
        has_native |= runners[i].use.native > runners[i].use.cpu;
        cost += tracks->is_in_ms ? tracks->scale * runners[i].use.running : 0;
    }
    if (first)
        finding_show(inquiry,
                     finding_add(inquiry, cost, tracks_frame(tracks, first->frame).name,
                                 "Running time goes to %s.%s", buffer_text(&text),
                                 has_native ? " Native code may work or wait." : ""),
                     "top", "--my-code", tracks->is_sampled ? "--no-waits" : NULL, NULL);
    buffer_free(&text);
}

/* Without names, the most that can be said is which module outside the system was innermost. */
static void report_module(struct inquiry *inquiry, const struct tracks *tracks, double all)
{
    const struct catalog_entry *entries = tracks->catalog.entries;
    double *by_frame = allocate(tracks->catalog.count, sizeof *by_frame);
    struct runner runner = { .site = &(struct site){ .is_own = true } };
    uint32_t best = NONE;

    for (size_t i = 0; i < tracks->stretches.count; i++) {
        const struct stretch *stretch = &tracks->stretches.items[i];
        const struct stack_facts *stack = stretch_facts(tracks, stretch);

        if (stack->facts & FACT_ON_CPU && stack->call != NONE &&
            stack->site_slot == stack->owner_slot &&
            stretch_site(tracks, stretch)->reason == WAIT_NONE) {
            uint32_t frame = entries[stack->call].twin;
            by_frame[frame] += stretch->length * stretch->share;
            best = best == NONE || by_frame[frame] > by_frame[best] ? frame : best;
        }
    }
    runner.use.running = best == NONE ? 0 : by_frame[best];
    free(by_frame);

    struct frame frame = tracks_frame(tracks, best);
    if (frame.name && frame.kind == FRAME_NATIVE && matters(inquiry, tracks, &runner, all))
        finding_show(
            inquiry,
            finding_add(
                inquiry, tracks->is_in_ms ? runner.use.running : 0, frame.name,
                "Running time goes to the module %s and the system code below it (%s%%). Its functions have no names here.",
                frame.module, number_grouped(100 * runner.use.running / all, 0).text),
            "top", NULL);
}

/*
 * A trace that was cut short has no names for precompiled code, such as Thread.Sleep. Where a
 * method is also seen to wait, its time in unnamed native code is most likely more of that.
 */
static bool may_be_waiting(const struct tracks *tracks, const struct map *waiters,
                           const struct stretch *stretch)
{
    const struct stack_facts *stack = stretch_facts(tracks, stretch);

    return (stack->facts & (FACT_IN_NATIVE | FACT_ON_CPU)) == FACT_IN_NATIVE &&
           stack->call == NONE && stack->site_slot != stack->owner_slot &&
           stack->site_slot != caller_slot(&tracks->weighed, stretch->slot) &&
           map_get(waiters, stretch_site(tracks, stretch)->frame) != NONE;
}

static void rank_sites(struct inquiry *inquiry, const struct tracks *tracks)
{
    size_t count = tracks->sites.list.count;
    struct runner *runners = allocate(count, sizeof *runners);
    struct map waiters = { 0 };
    double all = 0;

    for (size_t i = 0; i < count; i++)
        if (tracks->sites.list.items[i].reason != WAIT_NONE)
            map_put(&waiters, tracks->sites.list.items[i].frame, 0);
    for (size_t i = 0; i < tracks->stretches.count; i++) {
        const struct stretch *stretch = &tracks->stretches.items[i];
        if (!may_be_waiting(tracks, &waiters, stretch))
            time_use_add(&runners[stretch_facts(tracks, stretch)->site].use, tracks, stretch);
    }
    map_free(&waiters);
    for (size_t i = 0; i < count; i++) {
        runners[i].site = &tracks->sites.list.items[i];
        all += runners[i].use.running;
    }
    sort_items(runners, count, sizeof *runners, busiest_first);

    size_t found = inquiry->found.count;
    report(inquiry, tracks, runners, count, all);
    if (inquiry->found.count == found)
        report_module(inquiry, tracks, all);
    free(runners);
}

/* Stacks may as well count bytes or page faults, or not say what they count. */
static bool has_cpu_samples(const struct inquiry *inquiry)
{
    const struct document *document = inquiry->document;

    if (!tracks_exist(document, TRACKS_FOR_RUNNING))
        return false;
    const char *name = document->recording
                           ? tracks_source_name(document, TRACKS_FOR_RUNNING)
                           : document_source_name(document, &inquiry->query.selection.source);
    return name && measure_of(&document->trace, name).kind == MEASURE_CPU_TIME;
}

static bool find_cpu(struct inquiry *inquiry, struct error *error)
{
    const struct blocking *blocking = inquiry_blocking(inquiry, error);
    struct tracks tracks = { 0 };
    bool ok = blocking != NULL;

    if (ok && blocking->tracks.has_running)
        rank_sites(inquiry, &blocking->tracks);
    else if (ok && has_cpu_samples(inquiry) &&
             (ok = tracks_init(&tracks, inquiry->document, &inquiry->query, TRACKS_FOR_RUNNING,
                               inquiry->progress, error)))
        rank_sites(inquiry, &tracks);
    tracks_free(&tracks);
    return ok;
}

const struct finding_kind cpu_kind = { "cpu", false, BLOCKING_NEEDS, find_cpu };
