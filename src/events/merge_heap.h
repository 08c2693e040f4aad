/*
 * Merges runs of events that are each in time order. Equal times keep their order in the file,
 * which stacks and image ids depend on. A zeroed heap is empty.
 */
#ifndef STACKDIVE_EVENTS_MERGE_HEAP_H
#define STACKDIVE_EVENTS_MERGE_HEAP_H

#include "os/relay.h"

#include <stdint.h>
#include <string.h>

struct merge_key {
    int64_t ticks;
    uint64_t position;
};

struct merge_entry {
    struct merge_key key; /* of the run's next event */
    void *run;
};

struct merge_heap {
    struct merge_entry *entries; /* the first is the earliest; see relay_allocate() */
    size_t count, capacity;
};

static inline bool merge_key_before(struct merge_key a, struct merge_key b)
{
    return a.ticks < b.ticks || (a.ticks == b.ticks && a.position < b.position);
}

static inline void merge_heap_grow(struct merge_heap *heap)
{
    heap->capacity = 2 * heap->capacity + 16;
    struct merge_entry *entries = relay_allocate(heap->capacity, sizeof *entries);
    if (heap->count > 0)
        memcpy(entries, heap->entries, heap->count * sizeof *entries);
    relay_release(heap->entries);
    heap->entries = entries;
}

static inline void merge_heap_push(struct merge_heap *heap, struct merge_entry entry)
{
    if (heap->count == heap->capacity)
        merge_heap_grow(heap);
    size_t place = heap->count++;
    struct merge_entry *entries = heap->entries;
    for (; place > 0 && merge_key_before(entry.key, entries[(place - 1) / 2].key);
         place = (place - 1) / 2)
        entries[place] = entries[(place - 1) / 2];
    entries[place] = entry;
}

static inline void merge_heap_replace_first(struct merge_heap *heap, struct merge_entry entry)
{
    struct merge_entry *entries = heap->entries;
    size_t place = 0, count = heap->count;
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
    heap->count--;
    merge_heap_replace_first(heap, heap->entries[heap->count]);
}

static inline void merge_heap_free(struct merge_heap *heap)
{
    relay_release(heap->entries);
}

#endif
