#include "analysis/il_maps.h"

#include "base/bisect.h"

/* The runtime cuts a map at this length, so that its event stays small enough. */
enum { LONGEST_MAP = 7000 };

/* The runtime's marks for code that stands for no IL. */
enum { IL_PROLOG = -2, IL_EPILOG = -3 };

struct il_entry {
    uint32_t native_offset;
    int32_t il_offset;
    uint32_t order; /* in its record */
};

struct il_map {
    size_t first; /* among the entries */
    uint32_t count;
    bool is_known, is_cut;
};

/* The record that a thread logged last, which awaits its other half. */
struct half_pair {
    uint64_t method_id;
    uint32_t body; /* 1 + the body, or 0 */
    struct il_map map;
};

/* Of the entries at one offset the last counts, and a real IL offset is better than a mark. */
static int compare_entries(const void *first, const void *second)
{
    const struct il_entry *a = first, *b = second;

    if (a->native_offset != b->native_offset)
        return COMPARE(a->native_offset, b->native_offset);
    if ((a->il_offset < 0) != (b->il_offset < 0))
        return a->il_offset < 0 ? -1 : 1;
    return COMPARE(a->order, b->order);
}

/* An epilog is left to the statement before it, as in the runtime's own stack traces. */
static struct il_map add_map(struct il_maps *maps, const struct il_map_record *record)
{
    struct il_map map = { maps->entries.count, 0, true, record->count >= LONGEST_MAP };

    for (uint32_t i = 0; i < record->count; i++) {
        struct il_entry entry = { .order = i };
        il_map_record_read(record, i, &entry.il_offset, &entry.native_offset);
        if (entry.il_offset != IL_EPILOG)
            ARRAY_PUSH(maps->entries, entry);
    }
    map.count = (uint32_t)(maps->entries.count - map.first);
    if (map.count > 0)
        sort_items(maps->entries.items + map.first, map.count, sizeof(struct il_entry),
                   compare_entries);
    return map;
}

static struct half_pair *half_of(struct il_maps *maps, const struct record *record)
{
    size_t slot = record->thread == NONE ? 0 : (size_t)record->thread + 1;

    ARRAY_EXTEND(maps->by_thread, slot + 1);
    return &maps->by_thread.items[slot];
}

void il_maps_learn_body(struct il_maps *maps, const struct record *method, uint32_t body)
{
    struct half_pair *half = half_of(maps, method);

    ARRAY_EXTEND(maps->by_body, (size_t)body + 1);
    if (half->map.is_known && half->method_id == method->code.id &&
        !maps->by_body.items[body].is_known)
        maps->by_body.items[body] = half->map;
    *half = (struct half_pair){ .method_id = method->code.id, .body = body + 1 };
}

void il_maps_learn_map(struct il_maps *maps, const struct record *map)
{
    struct half_pair *half = half_of(maps, map);
    const struct il_map_record *record = &map->il_map;

    if (!map->is_whole || record->is_of_cold_code)
        return;
    if (record->comes_first)
        *half = (struct half_pair){ record->method_id, 0, add_map(maps, record) };
    else if (half->body && half->method_id == record->method_id &&
             !maps->by_body.items[half->body - 1].is_known)
        maps->by_body.items[half->body - 1] = add_map(maps, record);
}

uint32_t il_maps_find(const struct il_maps *maps, uint32_t body, uint64_t native_offset)
{
    if (body >= maps->by_body.count || !maps->by_body.items[body].is_known)
        return IL_UNMAPPED;
    struct il_map map = maps->by_body.items[body];
    size_t after = map.first, end = map.first + map.count;

    BISECT(after, end, middle, maps->entries.items[middle].native_offset <= native_offset);
    if (map.is_cut && after == end)
        return IL_UNKNOWN;
    int32_t il_offset = after > map.first ? maps->entries.items[after - 1].il_offset : IL_PROLOG;
    return il_offset >= 0 ? (uint32_t)il_offset : il_offset == IL_PROLOG ? 0 : IL_UNKNOWN;
}

void il_maps_free(struct il_maps *maps)
{
    ARRAY_FREE(maps->entries);
    ARRAY_FREE(maps->by_body);
    ARRAY_FREE(maps->by_thread);
}
