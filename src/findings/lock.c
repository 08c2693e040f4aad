/* The finding `lock`: threads spend much time waiting for their turn at one lock. */
#include "findings/blocking.h"
#include "findings/kinds.h"

enum { MOST_LOCKS = 2 };

static bool matters(const struct inquiry *inquiry, const struct tracks *tracks,
                    const struct wait_row *row)
{
    const struct site *site = &tracks->sites.list.items[row->site];
    double ms = tracks->scale * (row->total_ms - row->stuck_ms);
    double least_share =
        finding_threshold(inquiry, site->is_own ? "least_share" : "framework_share");

    /* A lone thread's brief stays in a lock's slow path need not be waits for anybody. */
    bool has_rival = row->threads > 1 || row->ender.tid != NO_ID ||
                     row->max_ms >= finding_threshold(inquiry, "least_ms");

    return has_rival && site_is_blamable(tracks, site) && ms > tracks->scale * row->stuck_ms &&
           ms >= finding_threshold(inquiry, "least_ms") && ms >= least_share * inquiry->span_ms;
}

static void report(struct inquiry *inquiry, const struct tracks *tracks, const struct wait_row *row)
{
    const struct site *site = &tracks->sites.list.items[row->site];
    const char *times = count_words(inquiry, tracks, row, "waits");
    struct finding *finding =
        finding_add(inquiry, tracks->scale * (row->total_ms - row->stuck_ms),
                    tracks_frame(tracks, site->frame).name, "Threads waited %s for %s in %s%s.%s",
                    total_words(inquiry, tracks, row->total_ms), reason_words(row->reason),
                    site_words(inquiry, tracks, site), times, holder_words(inquiry, tracks, row));

    /* The pool is slow to go beyond one thread for each core. */
    finding->fills_pool = tracks->list.items[row->heaviest_track].is_in_pool && tracks->cores > 0 &&
                          finding->cost_ms >= tracks->cores * inquiry->span_ms;
    show_wait(inquiry, finding, tracks, site);
}

static bool find_lock(struct inquiry *inquiry, struct error *error)
{
    const struct blocking *blocking = inquiry_blocking(inquiry, error);
    uint32_t last_holder = NONE;

    /* A second site with the same holder waits for the same lock. */
    for (size_t i = 0, count = 0; blocking && i < blocking->waits.rows.count && count < MOST_LOCKS;
         i++) {
        const struct wait_row *row = &blocking->waits.rows.items[i];
        if (!row->is_contended || !matters(inquiry, &blocking->tracks, row) ||
            (last_holder != NONE && row->ender.site == last_holder))
            continue;
        report(inquiry, &blocking->tracks, row);
        last_holder = row->ender.site;
        count++;
    }
    return blocking != NULL;
}

const struct finding_kind lock_kind = { "lock", true, BLOCKING_NEEDS, find_lock };
