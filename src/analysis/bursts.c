#include "analysis/bursts.h"

#include "base/bisect.h"
#include "base/number.h"

#include <string.h>

/* The events give whole nanoseconds. */
#define ROUNDING_MS 1e-5

void bursts_add(struct bursts *bursts, double start_ms, double ms)
{
    double ms_before = 0;

    if (bursts->list.count > 0) {
        struct burst *last = &ARRAY_LAST(bursts->list);
        if (start_ms <= last->end_ms + ROUNDING_MS) {
            last->end_ms = MAX(last->end_ms, start_ms + ms);
            return;
        }
        ms_before = last->ms_before + last->end_ms - last->start_ms;
    }
    ARRAY_PUSH(bursts->list, (struct burst){ start_ms, start_ms + ms, ms_before });
}

static size_t first_ending_after(const struct bursts *bursts, double time_ms)
{
    size_t low = 0;

    BISECT(low, bursts->list.count, middle, bursts->list.items[middle].end_ms <= time_ms);
    return low;
}

static double ms_up_to(const struct bursts *bursts, double time_ms)
{
    const struct burst *burst =
        &bursts->list.items[MIN(first_ending_after(bursts, time_ms), bursts->list.count - 1)];

    return burst->ms_before + MAX(MIN(time_ms, burst->end_ms) - burst->start_ms, 0);
}

double bursts_ms(const struct bursts *bursts, double start_ms, double end_ms)
{
    return bursts->list.count ? ms_up_to(bursts, end_ms) - ms_up_to(bursts, start_ms)
                              : end_ms - start_ms;
}

double bursts_skip_gap(const struct bursts *bursts, double time_ms)
{
    size_t next = first_ending_after(bursts, time_ms + ROUNDING_MS);

    return next < bursts->list.count ? MAX(time_ms, bursts->list.items[next].start_ms) : time_ms;
}

double bursts_scale(const struct bursts *bursts, double duration_ms)
{
    double sampled_ms = bursts_ms(bursts, 0, duration_ms);

    return sampled_ms > 0 ? duration_ms / sampled_ms : 1;
}

void bursts_clip(const struct bursts *bursts, struct source *source, struct sample_tags *tags,
                 double duration_ms)
{
    if (bursts->list.count == 0)
        return;
    struct sample *whole = source->samples.items;
    size_t count = source->samples.count;
    struct sample_tags part_tags = { 0 };

    memset(&source->samples, 0, sizeof source->samples);
    for (size_t i = 0; i < count; i++) {
        double start_ms = whole[i].time_ms, end_ms = start_ms + whole[i].weight;
        for (size_t k = first_ending_after(bursts, start_ms);
             k < bursts->list.count && bursts->list.items[k].start_ms < end_ms; k++) {
            struct sample part = whole[i];
            part.time_ms = MAX(start_ms, bursts->list.items[k].start_ms);
            part.weight = MIN(end_ms, bursts->list.items[k].end_ms) - part.time_ms;
            ARRAY_PUSH(source->samples, part);
            if (tags)
                ARRAY_PUSH(part_tags.list, tags->list.items[i]);
        }
    }
    free(whole);
    if (tags) {
        ARRAY_FREE(tags->list);
        *tags = part_tags;
    }
    if (bursts->list.count > 1)
        warn(&source->warnings, WARNING_NOTE,
             "threads were sampled in bursts, for %s of %s ms, and only that time is counted",
             number_short(bursts_ms(bursts, 0, duration_ms)).text, number_short(duration_ms).text);
}
