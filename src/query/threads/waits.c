#include "query/threads/waits.h"

#include "query/threads/enders.h"
#include "query/threads/task_waits.h"

#include <math.h>

/* Stretches that are this close follow each other. */
#define ROUNDING_MS 0.01
/* The sampler may miss a thread in its last rounds. */
#define LAST_ROUNDS_MS 25.0
/* A thread that stays on one stack of a wait for longer has blocked. */
#define LONGEST_SPIN_MS 20.0

/*
 * A wait that has not ended is stuck once it has lasted a second and half of the trace, or ten
 * seconds. In a shorter trace only a lock can be, if it was waited for from beginning to end.
 */
#define STUCK_MS 1000.0
#define STUCK_SHARE 0.5
#define SURELY_STUCK_MS 10000.0
#define SHORTEST_TELLING_MS 100.0
#define WHOLE_SHARE 0.9

/* A thread with this share of its time at one site is there in the background. */
#define BACKGROUND_SHARE 0.8
/* Such time counts this much towards a rank, so that only trifles come after it. */
#define BACKGROUND_WEIGHT 0.01
/* A wait without a frame to name needs this share of the trace. */
#define TRIFLING_SHARE 0.01
/* Logged waits that cover this share of a sampled one are taken for its parts. */
#define LOGGED_SHARE 0.8

/* Each inference costs passes over all stretches, so only the heaviest sites get one. */
enum { MOST_INFERENCES = 12 };

/* What the latest track, and the heaviest so far, gave to a row. */
struct share_of_row {
    uint32_t track;
    double ms, heaviest_ms;
};

struct gathering {
    const struct tracks *tracks;
    bool with_idle;
    struct waits waits;
    uint32_t *row_of_site; /* 1 + the row, or 0 */
    ARRAY(struct share_of_row) shares; /* by row */
};

static double span_of(const struct tracks *tracks)
{
    return tracks->last_ms - tracks->first_ms;
}

static bool is_long(const struct tracks *tracks, double ms)
{
    return ms >= MIN(SURELY_STUCK_MS, MAX(STUCK_MS, STUCK_SHARE * span_of(tracks)));
}

static bool is_whole(const struct tracks *tracks, const struct wait *wait)
{
    return wait->end_ms - wait->start_ms >= MAX(SHORTEST_TELLING_MS, WHOLE_SHARE * span_of(tracks));
}

static struct wait_row *row_of(struct gathering *gathering, uint32_t site)
{
    struct waits *waits = &gathering->waits;

    if (!gathering->row_of_site[site]) {
        ARRAY_PUSH(waits->rows,
                   (struct wait_row){ site, gathering->tracks->sites.list.items[site].reason,
                                      .ender = { ENDER_UNKNOWN, NONE, NONE, .tid = NO_ID } });
        ARRAY_PUSH(gathering->shares, (struct share_of_row){ .track = NONE });
        gathering->row_of_site[site] = (uint32_t)waits->rows.count;
    }
    return &waits->rows.items[gathering->row_of_site[site] - 1];
}

/* Samples cannot tell two waits in a row from one, but the runtime's events can. */
static void count_wait(const struct tracks *tracks, struct wait_row *row, const struct wait *wait,
                       double kept_ms)
{
    size_t count = 0, parts = 0;
    const struct logged_wait *logged = tracks->is_sampled && row->reason != WAIT_SEMAPHORE
                                           ? wait_logged(tracks, wait, &count)
                                           : NULL;
    double logged_ms = 0, longest_ms = 0;

    for (size_t i = 0; i < count; i++) {
        double ms = MIN(logged[i].end_ms, wait->end_ms) - MAX(logged[i].start_ms, wait->start_ms);
        logged_ms += ms;
        longest_ms = MAX(longest_ms, ms);
        parts += 2 * ms >= logged[i].end_ms - logged[i].start_ms;
    }
    bool is_split = parts > 1 && logged_ms >= LOGGED_SHARE * (wait->end_ms - wait->start_ms);
    row->count += is_split ? parts : 1;
    row->max_ms = MAX(row->max_ms, is_split ? MIN(longest_ms, kept_ms) : kept_ms);
    if (tracks->bursts.list.count < 2 || is_split)
        return;
    /* A burst shows only a part of a long wait. */
    row->max_ms = MAX(row->max_ms, wait->end_ms - wait->start_ms);
    for (size_t i = 0; row->reason != WAIT_SLEEP && i < count; i++)
        if (2 * (MIN(logged[i].end_ms, wait->end_ms) - MAX(logged[i].start_ms, wait->start_ms)) >
            wait->end_ms - wait->start_ms)
            row->max_ms = MAX(row->max_ms, logged[i].end_ms - logged[i].start_ms);
}

/* Between two bursts of the sampler, only a thread that never ran is known to have stayed. */
static bool slept_through(const struct tracks *tracks, uint32_t track, double start_ms,
                          double end_ms)
{
    return end_ms > start_ms && tracks_seen_ms(tracks, start_ms, end_ms) <= ROUNDING_MS &&
           !wait_events_has_run(tracks->events, tracks->list.items[track].thread, start_ms, end_ms);
}

/*
 * Returns whether the thread left a wait unseen and began another at the same site. It then comes
 * by another way, or spins again as it does before it blocks on a task.
 */
static bool starts_over(const struct tracks *tracks, const struct stretch *stretch)
{
    const struct stack_facts *before = stretch_facts(tracks, stretch - 1);
    const struct stack_facts *now = stretch_facts(tracks, stretch);

    return before->site_slot != now->site_slot ||
           (now->awaited == WAIT_TASK && stretch[-1].length > LONGEST_SPIN_MS &&
            (before->call != now->call || now->facts & ~before->facts & FACT_SPINS));
}

/* A waiter that wakes up to look at its lock, and waits on, is still in the same wait. */
static bool continues(const struct tracks *tracks, uint32_t track, const struct stretch *stretch,
                      const struct site *site, double end_ms)
{
    const struct site *next = stretch_site(tracks, stretch);

    if (!tracks->is_sampled || !tracks->source->has_times ||
        (fabs(stretch->start_ms - end_ms) > ROUNDING_MS &&
         !slept_through(tracks, track, end_ms, stretch->start_ms)))
        return false;
    if (starts_over(tracks, stretch))
        return false;
    return next == site || (next->reason == WAIT_NONE && next->frame == site->frame &&
                            stretch_facts(tracks, stretch)->awaited == site->reason);
}

/* Adds the wait that begins with this stretch, and returns the stretch after it. */
static size_t add_wait(struct gathering *gathering, uint32_t track, size_t at)
{
    const struct tracks *tracks = gathering->tracks;
    const struct stretch *stretches = tracks->stretches.items;
    const struct site *site = stretch_site(tracks, &stretches[at]);
    struct wait_row *row = row_of(gathering, stretch_facts(tracks, &stretches[at])->site);
    struct wait wait = { stretches[at].start_ms, .track = track, .slot = stretches[at].slot };
    double kept_ms = 0, steady_since_ms = wait.start_ms;

    do {
        const struct stretch *stretch = &stretches[at];
        if (caller_slot(&tracks->weighed, stretch->slot) !=
            caller_slot(&tracks->weighed, wait.slot))
            steady_since_ms = stretch->start_ms;
        wait.end_ms = stretch_end(stretch);
        if (stretch_site(tracks, stretch) != site)
            continue;
        wait.slot = stretch->slot;
        wait.is_kept |= stretch->share > 0;
        kept_ms += stretch->length * stretch->share;
    } while (++at < tracks->list.items[track].end &&
             continues(tracks, track, &stretches[at], site, wait.end_ms));

    wait.is_open = tracks->source->has_times && wait.end_ms >= tracks->last_ms - LAST_ROUNDS_MS;
    wait.is_steady = is_long(tracks, wait.end_ms - steady_since_ms);
    ARRAY_PUSH(row->waits, wait);
    if (!wait.is_kept)
        return at;

    struct share_of_row *share = &gathering->shares.items[row - gathering->waits.rows.items];
    count_wait(tracks, row, &wait, kept_ms);
    row->total_ms += kept_ms;
    row->request_ms += tracks->sites.stacks[wait.slot].facts & FACT_IN_REQUEST ? kept_ms : 0;
    row->threads += share->track != track;
    share->ms = (share->track == track ? share->ms : 0) + kept_ms;
    share->track = track;
    if (share->ms >= share->heaviest_ms) {
        share->heaviest_ms = share->ms;
        row->heaviest_track = track;
    }
    return at;
}

/*
 * A loop that sleeps between its polls, a consumer, and Main while its workers work, all spend
 * their lives at one site and are still there at the end. They hold nothing up.
 */
static void note_background(struct gathering *gathering, uint32_t index, size_t last_wait)
{
    const struct tracks *tracks = gathering->tracks;
    const struct track *track = &tracks->list.items[index];
    const struct stretch *stretches = tracks->stretches.items;
    const struct stack_facts *stack = stretch_facts(tracks, &stretches[last_wait]);
    struct wait_row *row = row_of(gathering, stack->site);
    struct share_of_row share = gathering->shares.items[row - gathering->waits.rows.items];
    double end_ms = stretch_end(&stretches[track->end - 1]);
    bool is_from_before = stretch_site(tracks, &stretches[track->first]) ==
                          stretch_site(tracks, &stretches[last_wait]);
    /* In a program that began during the trace, Main's sleep is part of what it came to do. */
    bool is_resting = row->reason == WAIT_SLEEP
                          ? !(stack->facts & FACT_IN_MAIN) || is_from_before
                          : row->reason >= WAIT_SEMAPHORE && row->reason <= WAIT_JOIN;
    bool is_consumer = (row->reason == WAIT_SEMAPHORE || row->reason == WAIT_EVENT) &&
                       !track->is_in_pool && !(stack->facts & FACT_IN_MAIN);

    if (is_resting && !(stack->facts & FACT_IN_REQUEST) && tracks->has_running &&
        tracks->source->has_times && share.track == index &&
        end_ms >= tracks->first_ms + WHOLE_SHARE * span_of(tracks) &&
        (is_consumer ||
         share.ms >=
             BACKGROUND_SHARE * tracks_seen_ms(tracks, stretches[track->first].start_ms, end_ms)))
        row->background_ms += share.ms;
}

static void add_track(struct gathering *gathering, uint32_t index)
{
    const struct tracks *tracks = gathering->tracks;
    const struct track *track = &tracks->list.items[index];
    size_t longest = track->end;

    for (size_t at = track->first; at < track->end;) {
        const struct stretch *stretch = &tracks->stretches.items[at];
        enum wait_reason reason = stretch_site(tracks, stretch)->reason;
        size_t first = at;

        if (reason == WAIT_NONE || (reason == WAIT_IDLE && !gathering->with_idle)) {
            at++;
            continue;
        }
        for (at = add_wait(gathering, index, at); first < at; first++)
            if (stretch_site(tracks, &tracks->stretches.items[first])->reason != WAIT_NONE &&
                (longest == track->end ||
                 tracks->stretches.items[first].length > tracks->stretches.items[longest].length))
                longest = first;
    }
    if (longest != track->end)
        note_background(gathering, index, longest);
}

static int heaviest_first(const void *first, const void *second)
{
    const struct wait_row *a = first, *b = second;

    if (a->rank != b->rank)
        return COMPARE(b->rank, a->rank);
    return a->total_ms != b->total_ms ? COMPARE(b->total_ms, a->total_ms)
                                      : COMPARE(a->site, b->site);
}

/* No request waits for work, so a semaphore that it waits on limits something. */
static void find_enders(const struct tracks *tracks, struct waits *waits)
{
    struct map by_tid = { 0 };
    unsigned inferences = 0;

    for (size_t i = 0; i < waits->rows.count; i++) {
        struct wait_row *row = &waits->rows.items[i];
        const struct site *site = &tracks->sites.list.items[row->site];
        const struct stack_facts *stack = &tracks->sites.stacks[site->slot];
        bool may_be_lock = row->reason >= WAIT_LOCK && row->reason <= WAIT_EVENT;

        row->is_contended = row->reason == WAIT_LOCK ||
                            (row->reason == WAIT_SEMAPHORE && 2 * row->request_ms > row->total_ms);
        if (row->count == 0 ||
            (row->reason == WAIT_LOCK && ender_find_owner(tracks, &by_tid, row)) ||
            ender_find_waker(tracks, row))
            continue;
        if (may_be_lock && tracks->has_running && tracks->source->has_times &&
            stack->site_slot != stack->owner_slot && inferences++ < MOST_INFERENCES)
            ender_infer_holder(tracks, row);
    }
    map_free(&by_tid);
}

/* Returns the time after which three waits still ended. One that began earlier was overtaken. */
static double overtaking_time(const struct wait_row *row)
{
    double latest[3] = { -INFINITY, -INFINITY, -INFINITY };

    for (size_t i = 0; i < row->waits.count; i++) {
        double end_ms = row->waits.items[i].end_ms;
        for (size_t k = 0; !row->waits.items[i].is_open && k < COUNT_OF(latest); k++) {
            double earlier = MIN(latest[k], end_ms);
            latest[k] = MAX(latest[k], end_ms);
            end_ms = earlier;
        }
    }
    return latest[COUNT_OF(latest) - 1];
}

/*
 * Outside a request, a thread may well wait for ever on an event or a semaphore: that is how it
 * waits for work or for the end. Where others get through, a wait is only long.
 */
static bool is_stuck(const struct tracks *tracks, const struct wait_row *row,
                     const struct wait *wait, bool is_overtaken, bool is_deadlock_likely)
{
    const struct site *site = &tracks->sites.list.items[row->site];
    unsigned facts = tracks->sites.stacks[wait->slot].facts;

    if (!wait->is_open || !(site->is_own || facts & FACT_IN_REQUEST))
        return false;
    if (site->reason == WAIT_LOCK)
        return is_long(tracks, wait->end_ms - wait->start_ms) ||
               (is_deadlock_likely && is_whole(tracks, wait) && !is_overtaken &&
                (row->ender.site == NONE ||
                 tracks->sites.list.items[row->ender.site].reason == WAIT_LOCK));
    if (!wait->is_steady || site->reason == WAIT_IDLE || site->reason == WAIT_SLEEP ||
        !(facts & FACT_IN_REQUEST || (site->reason == WAIT_TASK && !(facts & FACT_IN_MAIN))))
        return false;
    return (site->reason == WAIT_TASK && is_whole(tracks, wait)) || !is_overtaken;
}

/* The frames do not tell a mutex from an event, but the methods that have run tell if there is one.
 */
static bool has_mutexes(const struct trace *trace)
{
    for (size_t i = 0; i < trace->methods.count; i++)
        if (strcmp(trace->methods.items[i].type, "System.Threading.Mutex") == 0)
            return true;
    return false;
}

static bool is_on_handle(const struct tracks *tracks, const struct site *site)
{
    struct frame call = tracks_frame(tracks, tracks->sites.stacks[site->slot].call);

    return call.name && strcmp(call.type, "System.Threading.WaitHandle") == 0;
}

/* Returns whether all the row's threads wait for good on what the user may have made a lock of. */
static bool is_halted(const struct tracks *tracks, const struct wait_row *row, bool has_mutex)
{
    const struct wait *waits = row->waits.items;
    const struct site *site = &tracks->sites.list.items[row->site];
    bool is_so = site->is_own;

    for (size_t i = 0; is_so && i < row->waits.count; i++)
        is_so = waits[i].is_open && waits[i].is_steady &&
                !(tracks->sites.stacks[waits[i].slot].facts & FACT_IN_MAIN);
    return is_so && (row->reason == WAIT_SEMAPHORE || (has_mutex && is_on_handle(tracks, site)));
}

/*
 * One such method is a consumer. Two of one class have most likely taken two locks crosswise.
 * Returns, by row, whether it is one of those.
 */
static bool *find_crossed(const struct tracks *tracks, const struct waits *waits)
{
    bool *is_crossed = allocate(waits->rows.count, sizeof *is_crossed);
    bool has_mutex = has_mutexes(tracks->trace);
    struct intern types = { 0 };
    struct map first_rows = { 0 }; /* by type and reason */

    for (uint32_t i = 0; i < waits->rows.count; i++) {
        const struct wait_row *row = &waits->rows.items[i];
        if (!is_halted(tracks, row, has_mutex))
            continue;
        const char *type = tracks_frame(tracks, tracks->sites.list.items[row->site].frame).type;
        uint64_t key = key_of_pair(intern_add(&types, bytes_of_text(type)), row->reason);
        uint32_t first = map_get_or_put(&first_rows, key, i);
        if (first != i)
            is_crossed[first] = is_crossed[i] = true;
    }
    intern_free(&types);
    map_free(&first_rows);
    return is_crossed;
}

/*
 * In a short trace, whoever runs the user's code throughout may hold the lock and be about to let
 * go. That is unlikely only if threads wait throughout at two sites.
 */
static bool may_be_deadlock(const struct tracks *tracks, const struct waits *waits)
{
    size_t sites = 0;
    double running_ms = 0;

    for (size_t i = 0; i < waits->rows.count; i++) {
        const struct wait_row *row = &waits->rows.items[i];
        sites += row->reason == WAIT_LOCK && is_whole(tracks, &row->waits.items[0]);
    }
    for (size_t i = 0; sites == 1 && i < tracks->stretches.count; i++) {
        const struct site *site = stretch_site(tracks, &tracks->stretches.items[i]);
        running_ms +=
            site->is_own && site->reason == WAIT_NONE ? tracks->stretches.items[i].length : 0;
    }
    return running_ms < STUCK_SHARE * span_of(tracks);
}

/* The kernel's stacks need not show a lock, and it takes each look at one for a wait of its own. */
static bool is_locked_out(const struct tracks *tracks, const struct wait_row *row,
                          const struct wait *wait)
{
    size_t count = 0;
    const struct logged_wait *logged =
        wait->is_open && !tracks->is_sampled ? wait_logged(tracks, wait, &count) : NULL;

    if (count == 0 || !tracks->sites.list.items[row->site].is_own)
        return false;
    logged += count - 1;
    return logged->is_for_lock && logged->end_ms >= wait->end_ms - ROUNDING_MS &&
           is_long(tracks, wait->end_ms - logged->start_ms);
}

/* A wait of Main's that may be a hang is at least told of. */
static bool is_main_hung(const struct tracks *tracks, struct wait_row *row, const struct wait *wait,
                         unsigned *judged)
{
    if (row->reason != WAIT_TASK || !wait->is_open || !wait->is_steady ||
        !tracks->sites.list.items[row->site].is_own ||
        !(tracks->sites.stacks[wait->slot].facts & FACT_IN_MAIN) || ++*judged > MOST_INFERENCES)
        return false;

    enum main_wait verdict = main_wait_judge(tracks, wait);
    row->background_ms = verdict == MAIN_RESTS ? row->background_ms : 0;
    return verdict == MAIN_HANGS;
}

static void find_stuck(const struct tracks *tracks, struct waits *waits)
{
    bool is_deadlock_likely = may_be_deadlock(tracks, waits);
    bool has_consumers = blocks_on_channels(tracks->trace);
    bool *is_crossed = find_crossed(tracks, waits);
    unsigned mains = 0;

    for (size_t i = 0; i < waits->rows.count; i++) {
        struct wait_row *row = &waits->rows.items[i];
        bool is_all_stuck = is_crossed[i];
        double overtaking_ms = overtaking_time(row);

        for (size_t k = 0; k < row->waits.count; k++) {
            struct wait *wait = &row->waits.items[k];
            bool is_at_lock = is_locked_out(tracks, row, wait);

            row->reason = is_at_lock ? WAIT_LOCK : row->reason;
            row->is_contended |= is_at_lock;
            wait->is_stuck =
                is_all_stuck || is_at_lock || is_main_hung(tracks, row, wait, &mains) ||
                (!(has_consumers && may_await_item(tracks, wait)) &&
                 is_stuck(tracks, row, wait, wait->start_ms < overtaking_ms, is_deadlock_likely));
            row->stuck_ms += wait->is_stuck && wait->is_kept
                                 ? tracks_seen_ms(tracks, wait->start_ms, wait->end_ms)
                                 : 0;
        }
        row->is_contended |= is_all_stuck;
        row->stuck_ms = MIN(row->stuck_ms, row->total_ms);
        /* One loop may live in the pool, but many threads at one site are serving its queue. */
        if (row->stuck_ms > 0 || row->is_contended ||
            (row->threads > 1 && tracks->list.items[row->heaviest_track].is_in_pool))
            row->background_ms = 0;
    }
    free(is_crossed);
}

/* One site that may read a channel is its consumer. Of several, any may hang, so all are told of.
 */
static void keep_doubtful_consumers_in_view(const struct tracks *tracks, struct waits *waits)
{
    struct wait_row *first = NULL;

    for (size_t i = 0; i < waits->rows.count; i++) {
        struct wait_row *row = &waits->rows.items[i];
        const struct wait *wait = &ARRAY_LAST(row->waits);

        if (!wait->is_open || !wait->is_steady || !may_await_item(tracks, wait) ||
            !tracks->sites.list.items[row->site].is_own ||
            tracks->sites.stacks[wait->slot].facts & FACT_IN_MAIN)
            continue;
        if (first)
            first->background_ms = row->background_ms = 0;
        first = row;
    }
}

/* The sleep of a lock's holder holds others up, whatever else its thread does. */
static void keep_holders_in_view(struct waits *waits)
{
    struct map holders = { 0 };

    for (size_t i = 0; i < waits->rows.count; i++)
        if (waits->rows.items[i].ender.site != NONE)
            map_put(&holders, waits->rows.items[i].ender.site, 0);
    for (size_t i = 0; i < waits->rows.count; i++)
        if (map_get(&holders, waits->rows.items[i].site) != NONE)
            waits->rows.items[i].background_ms = 0;
    map_free(&holders);
}

/* The runtime's own threads are caught in a brief wait now and then, which tells nobody anything.
 */
static void drop_trifles(const struct tracks *tracks, struct waits *waits)
{
    for (size_t i = 0; tracks->is_sampled && i < waits->rows.count; i++) {
        struct wait_row *row = &waits->rows.items[i];
        const struct stack_facts *stack =
            &tracks->sites.stacks[tracks->sites.list.items[row->site].slot];

        if (stack->site_slot == stack->owner_slot && row->reason != WAIT_IDLE &&
            row->total_ms < TRIFLING_SHARE * span_of(tracks)) {
            row->count = 0;
            row->total_ms = row->background_ms = 0;
        }
    }
}

/*
 * The kernel reports hundreds of threads that sleep for no reason that a stack tells. Such a wait
 * ranks no higher than its thread's time on the CPU, where profile samples give that.
 */
static void rank_rows(const struct tracks *tracks, struct waits *waits)
{
    const struct trace *trace = tracks->trace;
    bool has_cpu_times = false;

    for (size_t i = 0; i < trace->threads.count; i++)
        has_cpu_times |= trace->threads.items[i].cpu_ms > 0;
    for (size_t i = 0; i < waits->rows.count; i++) {
        struct wait_row *row = &waits->rows.items[i];
        const struct stack_facts *stack =
            &tracks->sites.stacks[tracks->sites.list.items[row->site].slot];
        uint32_t thread = tracks->list.items[row->heaviest_track].thread;

        row->rank = row->reason == WAIT_IDLE
                        ? -1
                        : row->total_ms - (1 - BACKGROUND_WEIGHT) * row->background_ms;
        if (has_cpu_times && thread != NONE && stack->site_slot == stack->owner_slot)
            row->rank = MIN(row->rank, trace->threads.items[thread].cpu_ms);
    }
    ARRAY_SORT(waits->rows, heaviest_first);
}

struct waits waits_of(const struct tracks *tracks, bool with_idle)
{
    struct gathering gathering = { tracks, with_idle,
                                   .row_of_site =
                                       allocate(tracks->sites.list.count, sizeof(uint32_t)) };
    struct waits *waits = &gathering.waits;

    for (uint32_t i = 0; tracks->has_waits && i < tracks->list.count; i++)
        add_track(&gathering, i);
    free(gathering.row_of_site);
    ARRAY_FREE(gathering.shares);

    ARRAY_SORT(waits->rows, heaviest_first);
    find_enders(tracks, waits);
    find_stuck(tracks, waits);
    for (size_t i = 0; i < waits->rows.count; i++)
        if (waits->rows.items[i].is_contended && waits->rows.items[i].reason == WAIT_EVENT)
            waits->rows.items[i].reason = WAIT_LOCK;
    if (blocks_on_channels(tracks->trace))
        keep_doubtful_consumers_in_view(tracks, waits);
    keep_holders_in_view(waits);
    drop_trifles(tracks, waits);
    rank_rows(tracks, waits);
    return *waits;
}

void waits_free(struct waits *waits)
{
    for (size_t i = 0; i < waits->rows.count; i++)
        ARRAY_FREE(waits->rows.items[i].waits);
    ARRAY_FREE(waits->rows);
}
