/* The finding `starvation`: the program blocks the pool's threads, so that other work has to queue.
 */
#include "findings/blocking.h"
#include "findings/kinds.h"
#include "query/threads/pool.h"

#include <inttypes.h>

/* Returns the sentence on how the pool ran short, or NULL if nothing shows that it did. */
static const char *shortage(struct inquiry *inquiry, const struct pool_use *use)
{
    double least_growth = finding_threshold(inquiry, "least_growth");

    if (use->tight_ms < finding_threshold(inquiry, "least_ms"))
        return NULL;
    if (use->added >= least_growth && use->largest_size > use->first_size)
        return arena_format(inquiry->arena, "The pool grew from %" PRIu32 " to %" PRIu32 " threads",
                            use->first_size, use->largest_size);
    if (use->logged_growths >= least_growth)
        return arena_format(inquiry->arena, "The pool ran short %" PRIu32 " times",
                            use->logged_growths);
    if (use->full_ms >= finding_threshold(inquiry, "full_share") * inquiry->span_ms &&
        (use->has_backlog || 2 * use->blocker->request_ms > use->blocker->total_ms))
        return arena_format(inquiry->arena, "The pool had no free thread for %s",
                            finding_time(inquiry, use->full_ms));
    return NULL;
}

static bool find_starvation(struct inquiry *inquiry, struct error *error)
{
    const struct blocking *blocking = inquiry_blocking(inquiry, error);

    if (!blocking || blocking->waits.rows.count == 0)
        return blocking != NULL;

    const struct tracks *tracks = &blocking->tracks;
    struct pool_use use = pool_use_of(tracks, &blocking->waits);
    const char *effect = use.blocker ? shortage(inquiry, &use) : NULL;
    if (!effect)
        return true;

    const struct site *site = &tracks->sites.list.items[use.blocker->site];
    struct finding *finding =
        finding_add(inquiry, use.blocked_ms, tracks_frame(tracks, site->frame).name,
                    "Pool threads block in %s, %s%s: %s in all, up to %" PRIu32 " at once. %s.",
                    site_words(inquiry, tracks, site), site->reason == WAIT_SLEEP ? "" : "on ",
                    site->reason == WAIT_SLEEP ? "sleeping" : reason_words(site->reason),
                    total_words(inquiry, tracks, use.blocker->total_ms),
                    MIN(use.most_blocked, use.blocker->threads), effect);
    finding->fills_pool = true;
    show_wait(inquiry, finding, tracks, site);
    return true;
}

const struct finding_kind starvation_kind = { "starvation", true, BLOCKING_NEEDS, find_starvation };
