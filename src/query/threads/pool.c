#include "query/threads/pool.h"

enum level { BLOCKED, IDLE, ALIVE, LEVEL_COUNT };

enum news {
    NEWS_NONE,
    NEWS_ADDED, /* a thread begins that will be blocked */
    NEWS_STARVED,
    NEWS_WORK_DONE,
};

struct step {
    double time_ms;
    enum level level;
    int change;
    enum news news;
};

struct steps {
    ARRAY(struct step) list;
    const struct bursts *bursts;
};

/* What holds at the end of a burst is taken to hold until the next. */
static void add_steps(struct steps *steps, enum level level, double start_ms, double end_ms,
                      bool is_added)
{
    ARRAY_PUSH(steps->list, (struct step){ start_ms, level, 1, is_added ? NEWS_ADDED : NEWS_NONE });
    ARRAY_PUSH(steps->list,
               (struct step){ bursts_skip_gap(steps->bursts, end_ms), level, -1, NEWS_NONE });
}

static int earliest_first(const void *first, const void *second)
{
    const struct step *a = first, *b = second;

    return a->time_ms != b->time_ms ? COMPARE(a->time_ms, b->time_ms)
                                    : COMPARE(a->change, b->change);
}

static bool blocks_pool(const struct tracks *tracks, const struct wait_row *row,
                        const struct wait *wait)
{
    return wait->is_kept && tracks->list.items[wait->track].is_in_pool && !row->is_contended &&
           row->reason > WAIT_LOCK && row->reason <= WAIT_NETWORK &&
           tracks->sites.stacks[wait->slot].facts & (FACT_HAS_OWN | FACT_IN_REQUEST) &&
           !(wait->is_stuck && wait->start_ms < tracks->first_ms + FIRST_ROUNDS_MS);
}

static void add_blocking(struct steps *steps, const struct tracks *tracks,
                         const struct waits *waits, bool *was_blocked, struct pool_use *use)
{
    double most_ms = 0;

    for (size_t i = 0; i < waits->rows.count; i++) {
        const struct wait_row *row = &waits->rows.items[i];
        double ms = 0;

        for (const struct wait *wait = row->waits.items; wait < row->waits.items + row->waits.count;
             wait++) {
            if (blocks_pool(tracks, row, wait)) {
                add_steps(steps, BLOCKED, wait->start_ms, wait->end_ms, false);
                was_blocked[wait->track] = true;
                ms += tracks->scale * tracks_seen_ms(tracks, wait->start_ms, wait->end_ms);
            }
        }
        use->blocked_ms += ms;
        use->blocker = ms > most_ms ? row : use->blocker;
        most_ms = MAX(most_ms, ms);
    }
}

static void add_threads(struct steps *steps, const struct tracks *tracks, const bool *was_blocked)
{
    const struct stretch *stretches = tracks->stretches.items;

    for (size_t t = 0; t < tracks->list.count; t++) {
        const struct track *track = &tracks->list.items[t];
        if (!track->is_in_pool)
            continue;
        double start_ms = stretches[track->first].start_ms;
        add_steps(steps, ALIVE, start_ms, stretch_end(&stretches[track->end - 1]),
                  was_blocked[t] && start_ms > tracks->first_ms + FIRST_ROUNDS_MS);
        for (size_t i = track->first; i < track->end; i++)
            if (stretch_site(tracks, &stretches[i])->reason == WAIT_IDLE)
                add_steps(steps, IDLE, stretches[i].start_ms, stretch_end(&stretches[i]), false);
    }
}

static void add_reviews(struct steps *steps, const struct tracks *tracks,
                        const struct pool_use *use)
{
    uint32_t thread = tracks->list.items[use->blocker->heaviest_track].thread;

    for (size_t i = 0; tracks->events && i < tracks->events->reviews.count; i++) {
        const struct pool_review *review = &tracks->events->reviews.items[i];
        if (review->process == process_of_thread(tracks->trace, thread))
            ARRAY_PUSH(steps->list,
                       (struct step){ review->time_ms, .news = review->is_for_starvation
                                                                   ? NEWS_STARVED
                                                                   : NEWS_WORK_DONE });
    }
}

static void sweep(const struct steps *steps, const struct tracks *tracks, struct pool_use *use)
{
    int levels[LEVEL_COUNT] = { 0 }, cores = (int)MIN(tracks->cores, INT16_MAX);

    for (size_t i = 0; i < steps->list.count; i++) {
        const struct step *step = &steps->list.items[i];

        if (levels[BLOCKED] >= 2 &&
            (levels[IDLE] == 0 || (cores > 0 && levels[BLOCKED] >= cores))) {
            double ms = step->time_ms - step[-1].time_ms;
            use->first_size = use->first_size ? use->first_size : (uint32_t)levels[ALIVE];
            use->tight_ms += ms;
            use->full_ms += levels[IDLE] == 0 ? ms : 0;
            use->logged_growths += step->news == NEWS_STARVED;
            use->has_backlog |= step->news == NEWS_WORK_DONE && levels[IDLE] == 0;
            /* The pool makes a thread for each core as soon as there is work. */
            use->added += step->news == NEWS_ADDED && levels[ALIVE] >= cores;
        }
        levels[step->level] += step->change;
        use->most_blocked = MAX(use->most_blocked, (uint32_t)MAX(levels[BLOCKED], 0));
        use->largest_size = MAX(use->largest_size, (uint32_t)MAX(levels[ALIVE], 0));
    }
}

struct pool_use pool_use_of(const struct tracks *tracks, const struct waits *waits)
{
    struct pool_use use = { 0 };
    struct steps steps = { .bursts = &tracks->bursts };
    bool *was_blocked = allocate(tracks->list.count, sizeof *was_blocked);

    if (tracks->source->has_times)
        add_blocking(&steps, tracks, waits, was_blocked, &use);
    if (use.blocker) {
        add_threads(&steps, tracks, was_blocked);
        add_reviews(&steps, tracks, &use);
        ARRAY_SORT(steps.list, earliest_first);
        sweep(&steps, tracks, &use);
    }
    /* Logged waits alone do not show which threads were idle. */
    use.full_ms = tracks->has_running ? use.full_ms : 0;
    ARRAY_FREE(steps.list);
    free(was_blocked);
    return use;
}
