#include "tui/app/times.h"

enum { BLOCK = 2048 };

static void add_samples(const struct result *result, uint32_t from, uint32_t to,
                        struct strip *strip)
{
    for (uint32_t i = from; i < to; i++) {
        struct timed_weight sample = result->tree.times[i];
        strip_add(strip, sample.time_ms, result->is_time_metric ? sample.weight : 0, sample.weight);
    }
}

void times_gather(struct times *times, const struct result *result, struct strip empty)
{
    const struct tree *tree = &result->tree;
    uint32_t count = tree->times ? tree->first_time[tree->count] : 0;
    times->result = result;
    times->all = empty;
    times->running.count = 0;
    for (uint64_t from = 0; from <= count; from += BLOCK) {
        ARRAY_PUSH(times->running, times->all);
        add_samples(result, (uint32_t)from, (uint32_t)MIN(from + BLOCK, count), &times->all);
    }
}

void times_add_all(const struct result *result, struct strip *strip)
{
    if (result->tree.times)
        add_samples(result, 0, result->tree.first_time[result->tree.count], strip);
}

void times_add_subtree(const struct times *times, uint32_t node, struct strip *strip)
{
    const struct tree *tree = &times->result->tree;
    if (!tree->times)
        return;
    uint32_t from = tree->first_time[node], to = tree->first_time[tree->end[node]];
    uint32_t first_block = from / BLOCK + 1, end_block = to / BLOCK;
    if (first_block >= end_block) {
        add_samples(times->result, from, to, strip);
        return;
    }
    add_samples(times->result, from, first_block * BLOCK, strip);
    for (int cell = 0; cell < strip->count; cell++)
        strip->cells[cell] += times->running.items[end_block].cells[cell] -
                              times->running.items[first_block].cells[cell];
    add_samples(times->result, end_block * BLOCK, to, strip);
}
