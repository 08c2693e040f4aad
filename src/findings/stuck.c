/* The finding `stuck`: threads wait in the user's code, and are still waiting when the trace ends.
 */
#include "findings/blocking.h"
#include "findings/kinds.h"

enum { MOST_NAMED = 4 };

struct stuck {
    const struct wait_row *named[MOST_NAMED]; /* the user's own methods come first */
    const char *names[MOST_NAMED];
    size_t sites, threads, requests, at_locks;
    double total_ms, longest_ms;
};

static void add_row(struct stuck *stuck, struct inquiry *inquiry, const struct tracks *tracks,
                    const struct wait_row *row)
{
    const char *name = site_words(inquiry, tracks, &tracks->sites.list.items[row->site]);
    bool is_new = true;

    /* Overloads, lambdas and inlined handlers may share their words. */
    for (size_t i = 0; i < MIN(stuck->sites, MOST_NAMED); i++)
        is_new &= strcmp(stuck->names[i], name) != 0 || stuck->named[i]->reason != row->reason;
    if (is_new && stuck->sites++ < MOST_NAMED) {
        stuck->named[stuck->sites - 1] = row;
        stuck->names[stuck->sites - 1] = name;
    }
    stuck->total_ms += tracks->scale * row->stuck_ms;
    for (size_t i = 0; i < row->waits.count; i++) {
        const struct wait *wait = &row->waits.items[i];
        if (wait->is_stuck && wait->is_kept) {
            stuck->threads++;
            stuck->requests += (tracks->sites.stacks[wait->slot].facts & FACT_IN_REQUEST) != 0;
            stuck->at_locks += row->is_contended;
            stuck->longest_ms = MAX(stuck->longest_ms, wait->end_ms - wait->start_ms);
        }
    }
}

/* Appends "A and B on a lock; C on a task". */
static void add_names(struct buffer *text, const struct stuck *stuck)
{
    size_t count = MIN(stuck->sites, MOST_NAMED);

    for (size_t i = 0; i < count; i++) {
        enum wait_reason reason = stuck->named[i]->reason;
        bool is_last = i + 1 == count || stuck->named[i + 1]->reason != reason;

        if (i > 0)
            buffer_add_text(text, stuck->named[i - 1]->reason != reason ? "; "
                                  : is_last                             ? " and "
                                                                        : ", ");
        buffer_add_text(text, stuck->names[i]);
        if (is_last)
            buffer_format(text, " on %s", reason_words(reason));
    }
    if (stuck->sites > count)
        buffer_format(text, "; and %zu more", stuck->sites - count);
}

static const char *cause_of(struct inquiry *inquiry, const struct tracks *tracks,
                            const struct stuck *stuck)
{
    for (size_t i = 0; i < MIN(stuck->sites, MOST_NAMED); i++) {
        const struct wait_row *row = stuck->named[i];
        if (row->ender.site != NONE &&
            tracks->sites.list.items[row->ender.site].reason != row->reason)
            return holder_words(inquiry, tracks, row);
    }
    return stuck->at_locks > 1 ? " It may be a deadlock." : "";
}

/*
 * Where the pool starves, waits are long because their tasks queue. It is the other way round only
 * if some hung before the trace began, and none ever ends.
 */
static bool is_starved(const struct inquiry *inquiry, const struct tracks *tracks,
                       const struct wait_row *row)
{
    bool has_old = false, has_ended = false;

    for (size_t i = 0; i < row->waits.count; i++) {
        has_old |= row->waits.items[i].start_ms < tracks->first_ms + FIRST_ROUNDS_MS;
        has_ended |= !row->waits.items[i].is_open;
    }
    return (has_ended || !has_old) &&
           site_is_blamed(inquiry, tracks, &tracks->sites.list.items[row->site]);
}

/* Even so, the tasks may only lack a thread to finish on, so starvation at that site comes first.
 */
static double cost_of(const struct inquiry *inquiry, const struct stuck *stuck, const char *frame)
{
    for (size_t i = 0; frame && i < inquiry->found.count; i++) {
        const struct finding *other = &inquiry->found.items[i];
        if (other->fills_pool && other->frame && strcmp(other->frame, frame) == 0)
            return MIN(stuck->total_ms, other->cost_ms);
    }
    return stuck->total_ms;
}

static bool find_stuck(struct inquiry *inquiry, struct error *error)
{
    const struct blocking *blocking = inquiry_blocking(inquiry, error);
    struct stuck stuck = { 0 };

    if (!blocking)
        return false;
    const struct tracks *tracks = &blocking->tracks;
    for (int own = 1; own >= 0; own--) {
        for (enum wait_reason reason = WAIT_LOCK; reason < WAIT_REASON_COUNT; reason++) {
            for (size_t i = 0; i < blocking->waits.rows.count; i++) {
                const struct wait_row *row = &blocking->waits.rows.items[i];
                if (row->stuck_ms > 0 && row->reason == reason &&
                    tracks->sites.list.items[row->site].is_own == own &&
                    !is_starved(inquiry, tracks, row))
                    add_row(&stuck, inquiry, tracks, row);
            }
        }
    }
    if (stuck.threads == 0 || stuck.longest_ms < finding_threshold(inquiry, "least_ms"))
        return true;

    struct buffer text = { 0 };
    buffer_format(&text, "%zu thread%s", stuck.threads, stuck.threads == 1 ? "" : "s");
    if (stuck.requests == stuck.threads)
        buffer_add_text(&text, stuck.threads == 1 ? " in a request" : " in requests");
    else if (stuck.requests > 0)
        buffer_format(&text, ", %zu in a request,", stuck.requests);
    buffer_format(&text, " still wait%s after %s: ", stuck.threads == 1 ? "s" : "",
                  finding_time(inquiry, stuck.longest_ms));
    add_names(&text, &stuck);

    const char *frame =
        tracks_frame(tracks, tracks->sites.list.items[stuck.named[0]->site].frame).name;
    finding_show(inquiry,
                 finding_add(inquiry, cost_of(inquiry, &stuck, frame), frame, "%s.%s",
                             buffer_text(&text), cause_of(inquiry, tracks, &stuck)),
                 "threads", "--count", NULL);
    buffer_free(&text);
    return true;
}

const struct finding_kind stuck_kind = { "stuck", true, BLOCKING_NEEDS, find_stuck };
