#include "symbols/code_map.h"

#include "base/bisect.h"

#include <math.h>

/* Bounds a search below one huge range, which only a damaged trace has. */
enum { MOST_STARTS_TRIED = 4096 };

struct code_entry {
    uint64_t start;
    uint64_t reach; /* the last address of any range of this space up to here */
    uint32_t space, range;
    uint32_t first_of_start; /* where the entries with this start begin */
};

static uint32_t find_latest(const struct code_map *map, uint32_t space, uint64_t start,
                            struct id_search *search)
{
    const struct code_range *ranges = map->ranges.items;
    uint32_t range;

    *search = id_index_search(&map->latest, hash_number(start ^ hash_number(space)));
    while ((range = id_search_next(search)) != NONE &&
           (ranges[range].start != start || ranges[range].space != space))
        continue;
    return range;
}

uint32_t code_map_latest(const struct code_map *map, uint32_t space, uint64_t start)
{
    struct id_search search;

    return map->ranges.count > 0 ? find_latest(map, space, start, &search) : NONE;
}

/* Returns the range that was the latest at its start, or NONE. */
static uint32_t make_latest(struct code_map *map, uint32_t index)
{
    const struct code_range *range = &map->ranges.items[index];
    struct id_search search;
    uint32_t earlier = find_latest(map, range->space, range->start, &search);

    if (earlier == NONE)
        id_search_put(&search, index);
    else
        id_search_replace(&search, index);
    return earlier;
}

uint32_t code_map_add(struct code_map *map, struct code_range range, double now_ms)
{
    uint32_t index = (uint32_t)map->ranges.count;

    if (id_index_reserve(&map->latest, map->ranges.count + 1))
        for (uint32_t i = 0; i < index; i++)
            make_latest(map, i);
    ARRAY_PUSH(map->ranges, range);
    uint32_t earlier = make_latest(map, index);
    if (earlier != NONE) {
        double *ended_ms = &map->ranges.items[earlier].until_ms;
        *ended_ms = MIN(*ended_ms, now_ms);
        map->ranges.items[index].from_ms = MAX(range.from_ms, *ended_ms);
    }
    return index;
}

static int compare_entries(const void *left, const void *right)
{
    const struct code_entry *a = left, *b = right;

    if (a->space != b->space)
        return COMPARE(a->space, b->space);
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->range, b->range);
}

static void sort_map(struct code_map *map)
{
    for (uint32_t i = (uint32_t)map->sorted.count; i < map->ranges.count; i++) {
        const struct code_range *range = &map->ranges.items[i];
        ARRAY_PUSH(map->sorted,
                   (struct code_entry){ .start = range->start, .space = range->space, .range = i });
    }
    ARRAY_SORT(map->sorted, compare_entries);

    for (uint32_t i = 0; i < map->sorted.count; i++) {
        struct code_entry *entry = &map->sorted.items[i];
        entry->reach = entry->start + MAX(map->ranges.items[entry->range].size, 1) - 1;
        entry->first_of_start = i;
        if (i == 0 || entry[-1].space != entry->space)
            continue;
        entry->reach = MAX(entry->reach, entry[-1].reach);
        if (entry[-1].start == entry->start)
            entry->first_of_start = entry[-1].first_of_start;
    }
}

static size_t count_starts_up_to(const struct code_map *map, uint32_t space, uint64_t address)
{
    const struct code_entry *sorted = map->sorted.items;
    size_t low = 0;

    BISECT(low, map->sorted.count, middle,
           sorted[middle].space < space ||
               (sorted[middle].space == space && sorted[middle].start <= address));
    return low;
}

static const struct code_range *range_at(const struct code_map *map, size_t position)
{
    return &map->ranges.items[map->sorted.items[position].range];
}

/* Ranges with one start follow each other in time. */
static size_t first_unended(const struct code_map *map, size_t low, size_t high, double time_ms)
{
    BISECT(low, high, middle, range_at(map, middle)->until_ms < time_ms);
    return low;
}

enum tense { PAST, FUTURE, PRESENT };

static enum tense tense_of(const struct code_range *range, double time_ms)
{
    return range->until_ms < time_ms ? PAST : range->from_ms > time_ms ? FUTURE : PRESENT;
}

static bool is_better(const struct code_range *range, const struct code_range *best, double time_ms)
{
    enum tense tense = tense_of(range, time_ms);

    if (!best)
        return true;
    if (tense != tense_of(best, time_ms))
        return tense > tense_of(best, time_ms);
    if (tense == FUTURE)
        return range->from_ms < best->from_ms;
    if (tense == PAST)
        return range->until_ms > best->until_ms;
    /* A later load displaces an earlier; of two never seen to load, the first to end wins. */
    return range->from_ms > best->from_ms ||
           (range->from_ms == best->from_ms && range->until_ms < best->until_ms);
}

uint32_t code_map_find(struct code_map *map, uint32_t space, uint64_t address, double time_ms,
                       double *valid_until_ms)
{
    const struct code_range *best = NULL;

    if (map->sorted.count != map->ranges.count)
        sort_map(map);
    size_t end = count_starts_up_to(map, space, address);
    for (unsigned tried = 0; end > 0 && tried < MOST_STARTS_TRIED; tried++) {
        const struct code_entry *last = &map->sorted.items[end - 1];
        if (last->space != space || last->reach < address)
            break;

        size_t first = last->first_of_start, next = first_unended(map, first, end, time_ms);
        for (size_t i = next > first ? next - 1 : next; i <= next && i < end; i++) {
            const struct code_range *range = range_at(map, i);
            bool holds = address - range->start < range->size;
            if (i == next) {
                bool will_load = holds && range->from_ms > time_ms;
                double changes_ms =
                    will_load ? nextafter(range->from_ms, -INFINITY) : range->until_ms;
                *valid_until_ms = MIN(*valid_until_ms, changes_ms);
            }
            if (holds && (i == next || range->lingers) && is_better(range, best, time_ms))
                best = range;
        }
        end = first;
    }
    return best ? (uint32_t)(best - map->ranges.items) : NONE;
}

void code_map_free(struct code_map *map)
{
    ARRAY_FREE(map->ranges);
    ARRAY_FREE(map->sorted);
    id_index_free(&map->latest);
}
