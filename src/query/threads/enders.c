#include "query/threads/enders.h"

#include "base/bisect.h"

#include <math.h>

/* A holder is at work for this share of the time in which anybody waits, at least. */
#define LEAST_COVER 0.5
/* Only a lock keeps the number of threads behind it this constant; a queue of jobs does not. */
#define LOCK_STEADINESS 0.9
/* A lock passes on within two samples. A worker's next job comes later, at this share of turns. */
#define PROMPT_MS 2.5
#define MOSTLY_LATE 0.75
/* A holder in another method is this much likelier to be at work while threads wait. */
#define LEAST_LIFT 0.25
/* If threads wait for all but this share of the time, nothing can be compared. */
#define LEAST_CALM 0.05

/* With less waiting than this, whatever else goes on may coincide with it by chance. */
#define LEAST_WAITED_MS 100.0

enum { CANDIDATES = 4, FEWEST_COINCIDENCES = 3, FEWEST_HANDOVERS = 5, MOST_LEVELS = 64 };

struct tally_entry {
    double ms, longest_ms;
    struct ender ender;
};

/* A tally adds time up by key, and remembers the longest part of each as an example. */
struct tally {
    struct map index;
    ARRAY(struct tally_entry) entries;
};

static void tally_add(struct tally *tally, uint64_t key, double ms, struct ender ender)
{
    uint32_t at = map_get_or_put(&tally->index, key, (uint32_t)tally->entries.count);

    ARRAY_EXTEND(tally->entries, (size_t)at + 1);
    struct tally_entry *entry = &tally->entries.items[at];
    entry->ms += ms;
    if (ms >= entry->longest_ms) {
        entry->longest_ms = ms;
        entry->ender = ender;
    }
}

/* Gives the row the heaviest entry, if there is one, and frees the tally. */
static bool tally_conclude(struct tally *tally, struct wait_row *row)
{
    bool has_any = tally->entries.count > 0;

    for (size_t i = 0, best = 0; i < tally->entries.count; i++) {
        if (i == 0 || tally->entries.items[i].ms > tally->entries.items[best].ms) {
            best = i;
            row->ender = tally->entries.items[i].ender;
        }
    }
    map_free(&tally->index);
    ARRAY_FREE(tally->entries);
    return has_any;
}

/* Returns the waker of a stack that has one, with its innermost frame outside the framework. */
static struct ender waker_of(const struct tracks *tracks, const struct wait *wait)
{
    struct ender ender = { ENDER_WAKER, NONE, NONE, NO_ID, wait->start_ms, wait->end_ms };

    for (uint32_t slot = wait->slot; slot; slot = caller_slot(&tracks->weighed, slot)) {
        uint32_t id = slot_frame(&tracks->weighed, slot);
        const struct catalog_entry *twin =
            &tracks->catalog.entries[tracks->catalog.entries[id].twin];
        enum frame_kind kind = frames_kind(&tracks->trace->frames, id);

        if (twin->traits & TRAIT_WAKER) {
            ender.tid = frames_get(&tracks->trace->frames, id).id;
            break;
        }
        if (ender.frame == NONE && (kind == FRAME_CODE || kind == FRAME_NATIVE) &&
            !(twin->traits & TRAIT_FRAMEWORK))
            ender.frame = twin->twin;
    }
    return ender;
}

bool ender_find_waker(const struct tracks *tracks, struct wait_row *row)
{
    struct tally tally = { 0 };

    for (size_t i = 0; i < row->waits.count; i++) {
        const struct wait *wait = &row->waits.items[i];
        if (!wait->is_kept || !(tracks->sites.stacks[wait->slot].facts & FACT_HAS_WAKER))
            continue;
        struct ender ender = waker_of(tracks, wait);
        tally_add(&tally, key_of_pair(ender.frame, ender.frame == NONE ? (uint32_t)ender.tid : 0),
                  wait->end_ms - wait->start_ms, ender);
    }
    return tally_conclude(&tally, row);
}

const struct logged_wait *wait_logged(const struct tracks *tracks, const struct wait *wait,
                                      size_t *count)
{
    uint32_t thread = tracks->list.items[wait->track].thread;
    size_t first = 0;

    *count = 0;
    if (!tracks->events || tracks->events->waits.count == 0)
        return NULL;
    const struct logged_wait *all = tracks->events->waits.items;
    BISECT(first, tracks->events->waits.count, at,
           all[at].thread < thread ||
               (all[at].thread == thread && all[at].end_ms <= wait->start_ms));
    size_t end = first;
    BISECT(end, tracks->events->waits.count, at,
           all[at].thread == thread && all[at].start_ms < wait->end_ms);
    *count = end - first;
    return all + first;
}

/* Returns the track's first stretch that ends after this time. */
static size_t stretch_after(const struct tracks *tracks, const struct track *track, double time_ms)
{
    size_t low = track->first;

    BISECT(low, track->end, at, stretch_end(&tracks->stretches.items[at]) <= time_ms);
    return low;
}

/*
 * The owner may have been seen in the wait for a moment after it got the lock. It has let go by the
 * time that it is idle or waits there again, unless the wait never ends, as in a deadlock.
 */
static void tally_owner(struct tally *tally, const struct tracks *tracks, const struct track *owner,
                        uint32_t site, struct ender ender)
{
    bool has_begun = false, is_last_wait = ender.end_ms >= tracks->last_ms;

    for (size_t i = stretch_after(tracks, owner, ender.start_ms);
         i < owner->end && tracks->stretches.items[i].start_ms < ender.end_ms; i++) {
        const struct stretch *stretch = &tracks->stretches.items[i];
        double ms =
            MIN(stretch_end(stretch), ender.end_ms) - MAX(stretch->start_ms, ender.start_ms);
        bool is_waiting_too = stretch_facts(tracks, stretch)->site == site && !is_last_wait;

        if (stretch_site(tracks, stretch)->reason == WAIT_IDLE || (is_waiting_too && has_begun))
            return;
        if (is_waiting_too)
            continue;
        has_begun = true;
        ender.site = stretch_facts(tracks, stretch)->site;
        ender.frame = stretch_site(tracks, stretch)->frame;
        tally_add(tally, ender.site, ms, ender);
    }
}

bool ender_find_owner(const struct tracks *tracks, struct map *by_tid, struct wait_row *row)
{
    struct tally tally = { 0 };

    for (size_t i = 0, count; i < row->waits.count; i++) {
        const struct wait *wait = &row->waits.items[i];
        const struct logged_wait *logged = wait_logged(tracks, wait, &count);

        for (size_t k = 0; wait->is_kept && k < count; k++) {
            struct ender ender = {
                ENDER_OWNER, NONE, NONE, logged[k].owner_tid, logged[k].start_ms, logged[k].end_ms
            };
            if (ender.tid == 0)
                continue;
            for (uint32_t t = by_tid->count ? NONE : 0; t < tracks->list.count; t++)
                map_put(by_tid, (uint64_t)tracks->list.items[t].tid, t);

            uint32_t owner = map_get(by_tid, (uint64_t)ender.tid);
            /* The thread alone is the answer only if nothing shows what it did. */
            tally_add(&tally, NONE, 0, ender);
            if (owner != NONE && tracks->has_running)
                tally_owner(&tally, tracks, &tracks->list.items[owner], row->site, ender);
        }
    }
    return tally_conclude(&tally, row) && (row->ender.site != NONE || !tracks->has_running);
}

/* The rest infers a holder from samples alone. */

struct edge {
    double time_ms;
    int change; /* in the number of threads */
    double waited_ms; /* the time before it in which anybody waited */
};

struct edges {
    ARRAY(struct edge) list;
};

struct inference {
    const struct tracks *tracks;
    struct wait_row *row;
    struct edges
        waiting; /* they alternate between the first thread's coming and the last's going */
    double waited_ms;
    size_t finished; /* waits */
    bool *is_inside; /* by slot; NULL for every stack */
    double *during,
        *always; /* by site: the time of those stacks while anybody waited, and in all */
};

static void edges_add(struct edges *edges, double start_ms, double end_ms)
{
    ARRAY_PUSH(edges->list, (struct edge){ .time_ms = start_ms, .change = 1 });
    ARRAY_PUSH(edges->list, (struct edge){ .time_ms = end_ms, .change = -1 });
}

static int earliest_first(const void *first, const void *second)
{
    const struct edge *a = first, *b = second;

    return a->time_ms != b->time_ms ? COMPARE(a->time_ms, b->time_ms)
                                    : COMPARE(b->change, a->change);
}

static void find_waiting(struct inference *inference)
{
    struct edges *edges = &inference->waiting;
    size_t kept = 0;
    int level = 0;

    for (size_t i = 0; i < inference->row->waits.count; i++) {
        const struct wait *wait = &inference->row->waits.items[i];
        if (wait->is_kept)
            edges_add(edges, wait->start_ms, wait->end_ms);
        inference->finished += !wait->is_open;
    }
    ARRAY_SORT(edges->list, earliest_first);
    for (size_t i = 0; i < edges->list.count; i++) {
        struct edge edge = edges->list.items[i];
        level += edge.change;
        if (level != (edge.change > 0))
            continue;
        if (level == 0 && kept > 0)
            inference->waited_ms += tracks_seen_ms(
                inference->tracks, edges->list.items[kept - 1].time_ms, edge.time_ms);
        edge.waited_ms = inference->waited_ms;
        edges->list.items[kept++] = edge;
    }
    edges->list.count = kept;
}

/* Returns the time before this moment in which anybody waited. */
static double waited_before(const struct inference *inference, double time_ms)
{
    const struct edge *edges = inference->waiting.list.items;
    size_t next = 0;

    BISECT(next, inference->waiting.list.count, at, edges[at].time_ms <= time_ms);
    if (next == 0)
        return 0;
    return edges[next - 1].waited_ms +
           (edges[next - 1].change > 0
                ? tracks_seen_ms(inference->tracks, edges[next - 1].time_ms, time_ms)
                : 0);
}

static double waited_within(const struct inference *inference, double start_ms, double end_ms)
{
    return waited_before(inference, end_ms) - waited_before(inference, start_ms);
}

/*
 * Another waiter is no holder, nor is a thread that stays blocked while others get their turn. One
 * that waits for work can be only if it does so inside.
 */
static bool may_hold(const struct inference *inference, const struct stretch *stretch)
{
    const struct site *site = stretch_site(inference->tracks, stretch);
    const struct site *waiting = &inference->tracks->sites.list.items[inference->row->site];

    if (inference->finished >= FEWEST_COINCIDENCES &&
        stretch->length >=
            (1 - LEAST_CALM) * (inference->tracks->last_ms - inference->tracks->first_ms) &&
        site->reason != WAIT_NONE && site->reason != WAIT_SLEEP)
        return false;
    if (inference->is_inside)
        return inference->is_inside[stretch->slot] && site != waiting &&
               (site->frame != waiting->frame ||
                stretch_facts(inference->tracks, stretch)->awaited != waiting->reason);
    return site->is_own && site->reason != WAIT_IDLE && site->reason != waiting->reason;
}

/* Weighs the stacks that pass through a frame, or with NONE all of the user's. */
static void weigh_sites(struct inference *inference, uint32_t frame)
{
    const struct tracks *tracks = inference->tracks;
    const struct weighed *weighed = &tracks->weighed;

    free(inference->is_inside);
    inference->is_inside = frame == NONE ? NULL : allocate(weighed->slots, sizeof(bool));
    for (uint32_t slot = 1; frame != NONE && slot < weighed->slots; slot++)
        inference->is_inside[slot] =
            inference->is_inside[caller_slot(weighed, slot)] ||
            tracks->catalog.entries[slot_frame(weighed, slot)].twin == frame;
    for (size_t i = 0; i < tracks->sites.list.count; i++)
        inference->during[i] = inference->always[i] = 0;
    for (size_t i = 0; i < tracks->stretches.count; i++) {
        const struct stretch *stretch = &tracks->stretches.items[i];
        uint32_t site = stretch_facts(tracks, stretch)->site;
        if (may_hold(inference, stretch)) {
            inference->during[site] +=
                waited_within(inference, stretch->start_ms, stretch_end(stretch));
            inference->always[site] += stretch->length;
        }
    }
}

/*
 * Returns the largest share of the waiting in which one and the same number of threads was at the
 * site, or with NONE at any that was weighed. A single thread counts for a little more. `lulls`
 * gets how often threads went on waiting although none was there.
 */
static double steadiness_of(const struct inference *inference, uint32_t site, size_t *lulls)
{
    const struct tracks *tracks = inference->tracks;
    struct edges edges = { 0 };
    double by_level[MOST_LEVELS] = { 0 }, most = 0;
    int level = 0;

    for (size_t i = 0; i < tracks->stretches.count; i++) {
        const struct stretch *stretch = &tracks->stretches.items[i];
        if ((site == NONE || stretch_facts(tracks, stretch)->site == site) &&
            may_hold(inference, stretch))
            edges_add(&edges, stretch->start_ms, stretch_end(stretch));
    }
    ARRAY_SORT(edges.list, earliest_first);
    *lulls = 0;
    for (size_t i = 0; i + 1 < edges.list.count; i++) {
        double ms =
            waited_within(inference, edges.list.items[i].time_ms, edges.list.items[i + 1].time_ms);
        level += edges.list.items[i].change;
        *lulls += level == 0 && ms > PROMPT_MS;
        if (level > 0 && level < MOST_LEVELS)
            by_level[level] += ms;
    }
    ARRAY_FREE(edges.list);
    for (level = 1; level < MOST_LEVELS; level++)
        most = MAX(most, by_level[level] * (level == 1 ? 1 : 0.9));
    return most / inference->waited_ms;
}

/* Takes the site with the most time during the waits out of `during`. NONE when none is left. */
static uint32_t take_heaviest(struct inference *inference, double *ms)
{
    uint32_t best = NONE;

    *ms = 0;
    for (uint32_t i = 0; i < inference->tracks->sites.list.count; i++) {
        if (inference->during[i] > *ms) {
            *ms = inference->during[i];
            best = i;
        }
    }
    if (best != NONE)
        inference->during[best] = 0;
    return best;
}

/* The example is the thread that was at the site for longest while anybody waited. */
static void name_holder(struct inference *inference, uint32_t site, enum ender_evidence evidence)
{
    const struct tracks *tracks = inference->tracks;
    double longest = 0;

    for (size_t t = 0; t < tracks->list.count; t++) {
        const struct track *track = &tracks->list.items[t];
        for (size_t i = track->first; i < track->end; i++) {
            const struct stretch *stretch = &tracks->stretches.items[i];
            if (stretch_facts(tracks, stretch)->site != site || !may_hold(inference, stretch))
                continue;
            double ms = waited_within(inference, stretch->start_ms, stretch_end(stretch));
            if (ms > longest)
                inference->row->ender = (struct ender){ evidence,
                                                        site,
                                                        tracks->sites.list.items[site].frame,
                                                        track->tid,
                                                        stretch->start_ms,
                                                        stretch_end(stretch) };
            longest = MAX(longest, ms);
        }
    }
}

/* A method may also work outside its lock, but there any number of threads do so at once. */
static bool find_holder_inside(struct inference *inference, uint32_t frame)
{
    struct wait_row *row = inference->row;
    uint32_t best = NONE, site;
    double inside_ms = 0, best_steadiness = 0, ms;
    size_t lulls;

    weigh_sites(inference, frame);
    for (size_t i = 0; i < inference->tracks->sites.list.count; i++)
        inside_ms += inference->during[i];
    if (inside_ms < LEAST_COVER * inference->waited_ms)
        return false;
    for (int i = 0; i < CANDIDATES && (site = take_heaviest(inference, &ms)) != NONE; i++) {
        double steadiness = ms > best_steadiness * inference->waited_ms
                                ? steadiness_of(inference, site, &lulls)
                                : 0;
        if (steadiness > best_steadiness) {
            best_steadiness = steadiness;
            best = site;
        }
    }
    if (!row->is_contended && inference->finished >= FEWEST_HANDOVERS) {
        double steadiness = steadiness_of(inference, NONE, &lulls);
        row->is_contended = MAX(steadiness, best_steadiness) >= LOCK_STEADINESS &&
                            (double)lulls < MOSTLY_LATE * (double)inference->finished;
    }
    if (row->is_contended && best != NONE)
        name_holder(inference, best, ENDER_INSIDE);
    return true;
}

/* A writer, or any other method that shares the lock, shows only by when it is at work. */
static bool find_holder_elsewhere(struct inference *inference, uint32_t frame)
{
    const struct tracks *tracks = inference->tracks;
    double span_ms = tracks_seen_ms(tracks, tracks->first_ms, tracks->last_ms),
           calm_ms = span_ms - inference->waited_ms, ms;
    uint32_t site;

    weigh_sites(inference, NONE);
    for (int i = 0; i < CANDIDATES && (site = take_heaviest(inference, &ms)) != NONE; i++) {
        double cover = ms / inference->waited_ms;
        bool is_likely =
            calm_ms >= LEAST_CALM * span_ms
                ? cover - (inference->always[site] - ms) / calm_ms >= LEAST_LIFT * MAX(cover, 1)
                : strcmp(tracks_frame(tracks, tracks->sites.list.items[site].frame).type,
                         tracks_frame(tracks, frame).type) == 0;

        if (cover >= LEAST_COVER && is_likely) {
            name_holder(inference, site, ENDER_LIKELY);
            return true;
        }
    }
    return false;
}

void ender_infer_holder(const struct tracks *tracks, struct wait_row *row)
{
    const struct site *site = &tracks->sites.list.items[row->site];
    struct inference inference = { tracks, row,
                                   .during = allocate(tracks->sites.list.count, sizeof(double)),
                                   .always = allocate(tracks->sites.list.count, sizeof(double)) };
    uint32_t caller = tracks_own_caller(tracks, site);

    find_waiting(&inference);
    bool is_telling =
        inference.waited_ms >= LEAST_WAITED_MS && inference.finished >= FEWEST_COINCIDENCES;

    /* The last try is for a method that only takes the lock, and returns with it. */
    if (inference.waited_ms > 0 && (site->is_own || is_telling) &&
        !find_holder_inside(&inference, site->frame) && row->is_contended && is_telling &&
        !find_holder_elsewhere(&inference, site->frame) && caller != NONE &&
        find_holder_inside(&inference, caller) && row->ender.site != NONE)
        row->ender.evidence = ENDER_LIKELY;
    ARRAY_FREE(inference.waiting.list);
    free(inference.is_inside);
    free(inference.during);
    free(inference.always);
}
