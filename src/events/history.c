#include "events/history.h"

/* Most keys have one entry, so a timeline has room only up to the next power of two. */
struct timeline {
    struct history_entry *entries;
    uint32_t count;
    uint32_t last_answer;
};

void history_add(struct history *history, uint64_t key, uint64_t when, uint32_t value)
{
    uint32_t index = map_get_or_put(&history->keys, key, (uint32_t)history->timelines.count);
    ARRAY_EXTEND(history->timelines, (size_t)index + 1);
    struct timeline *line = &history->timelines.items[index];
    if ((line->count & (line->count - 1)) == 0)
        line->entries =
            reallocate(line->entries, MAX(2 * (size_t)line->count, 1), sizeof *line->entries);
    line->entries[line->count++] = (struct history_entry){ when, value };
}

static uint32_t count_until(struct timeline *line, uint64_t when)
{
    uint32_t low = line->last_answer;
    if ((low == 0 || line->entries[low - 1].when <= when) &&
        (low == line->count || line->entries[low].when > when))
        return low;

    low = 0;
    for (uint32_t high = line->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (line->entries[middle].when <= when)
            low = middle + 1;
        else
            high = middle;
    }
    line->last_answer = low;
    return low;
}

static struct timeline *find_timeline(struct history *history, uint64_t key)
{
    uint32_t index = map_get(&history->keys, key);
    return index == NONE ? NULL : &history->timelines.items[index];
}

const struct history_entry *history_before(struct history *history, uint64_t key, uint64_t when)
{
    struct timeline *line = find_timeline(history, key);
    uint32_t count = line ? count_until(line, when) : 0;
    return count ? &line->entries[count - 1] : NULL;
}

const struct history_entry *history_after(struct history *history, uint64_t key, uint64_t when)
{
    struct timeline *line = find_timeline(history, key);
    if (!line)
        return NULL;
    uint32_t count = count_until(line, when);
    return count < line->count ? &line->entries[count] : NULL;
}

uint32_t history_value(struct history *history, uint64_t key, uint64_t since, uint64_t when)
{
    const struct history_entry *entry = history_before(history, key, when);
    return entry && entry->when >= since ? entry->value : NONE;
}

void history_free(struct history *history)
{
    for (size_t index = 0; index < history->timelines.count; index++)
        free(history->timelines.items[index].entries);
    ARRAY_FREE(history->timelines);
    map_free(&history->keys);
}
