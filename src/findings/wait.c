/* The finding `wait`: where the waiting goes that no alarm accounts for. */
#include "findings/blocking.h"
#include "findings/kinds.h"

/* Returns, by site, whether an alarm names it, as the one that waits or as the holder of a lock. */
static bool *find_told(const struct inquiry *inquiry, const struct blocking *blocking)
{
    const struct tracks *tracks = &blocking->tracks;
    bool *is_told = arena_allocate(inquiry->arena, tracks->sites.list.count, sizeof *is_told);

    for (size_t i = 0; i < blocking->waits.rows.count; i++) {
        const struct wait_row *row = &blocking->waits.rows.items[i];
        if (row->stuck_ms > 0 ||
            site_is_blamed(inquiry, tracks, &tracks->sites.list.items[row->site])) {
            is_told[row->site] = true;
            if (row->ender.site != NONE)
                is_told[row->ender.site] = true;
        }
    }
    return is_told;
}

static void report(struct inquiry *inquiry, const struct tracks *tracks, const struct wait_row *row)
{
    const struct site *site = &tracks->sites.list.items[row->site];
    const char *what = row->reason == WAIT_SLEEP || row->reason == WAIT_BLOCKED
                           ? ""
                           : arena_format(inquiry->arena, " on %s", reason_words(row->reason));
    const char *times = count_words(inquiry, tracks, row, "times");
    struct finding *finding = finding_add(
        inquiry, tracks->scale * row->rank, tracks_frame(tracks, site->frame).name,
        "Threads %s %s%s in %s%s.", row->reason == WAIT_SLEEP ? "slept for" : "were blocked for",
        total_words(inquiry, tracks, row->total_ms), what, site_words(inquiry, tracks, site),
        times);

    show_wait(inquiry, finding, tracks, site);
}

static bool find_wait(struct inquiry *inquiry, struct error *error)
{
    const struct blocking *blocking = inquiry_blocking(inquiry, error);
    double least_ms = MAX(finding_threshold(inquiry, "least_ms"),
                          finding_threshold(inquiry, "least_share") * inquiry->span_ms);
    const bool *is_told = blocking ? find_told(inquiry, blocking) : NULL;

    for (size_t i = 0; blocking && i < blocking->waits.rows.count; i++) {
        const struct wait_row *row = &blocking->waits.rows.items[i];
        if (blocking->tracks.scale * (row->total_ms - row->background_ms) >= least_ms &&
            blocking->tracks.is_in_ms &&
            site_is_blamable(&blocking->tracks, &blocking->tracks.sites.list.items[row->site]) &&
            !is_told[row->site]) {
            report(inquiry, &blocking->tracks, row);
            break;
        }
    }
    return blocking != NULL;
}

const struct finding_kind wait_kind = { "wait", false, BLOCKING_NEEDS, find_wait };
