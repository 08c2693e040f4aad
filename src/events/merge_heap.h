/*
 * Merges runs of events that are each in time order. Equal times keep their order in the file,
 * which stacks and image ids depend on. A zeroed heap is empty.
 */
#ifndef STACKDIVE_EVENTS_MERGE_HEAP_H
#define STACKDIVE_EVENTS_MERGE_HEAP_H

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

struct merge_key {
    int64_t ticks;
    uint64_t position;
};

struct merge_entry {
    struct merge_key key; /* of the run's next event */
    void *run;
};

struct merge_heap {
    ARRAY(struct merge_entry) entries; /* the first is the earliest */
};

static inline bool merge_key_before(struct merge_key a, struct merge_key b)
{
    return a.ticks < b.ticks || (a.ticks == b.ticks && a.position < b.position);
}

static inline void merge_heap_push(struct merge_heap *heap, struct merge_entry entry)
{
    size_t place = heap->entries.count;
    ARRAY_PUSH(heap->entries, entry);
    struct merge_entry *entries = heap->entries.items;
    for (; place > 0 && merge_key_before(entry.key, entries[(place - 1) / 2].key);
         place = (place - 1) / 2)
        entries[place] = entries[(place - 1) / 2];
    entries[place] = entry;
}

static inline void merge_heap_replace_first(struct merge_heap *heap, struct merge_entry entry)
{
    struct merge_entry *entries = heap->entries.items;
    size_t place = 0, count = heap->entries.count;
    for (size_t child = 1; child < count; child = 2 * place + 1) {
        if (child + 1 < count && merge_key_before(entries[child + 1].key, entries[child].key))
            child++;
        if (!merge_key_before(entries[child].key, entry.key))
            break;
        entries[place] = entries[child];
        place = child;
    }
    entries[place] = entry;
}

static inline void merge_heap_remove_first(struct merge_heap *heap)
{
    heap->entries.count--;
    merge_heap_replace_first(heap, heap->entries.items[heap->entries.count]);
}

#endif
