/*
 * What each key has stood for over time, for ids that a trace defines again and again. A zeroed
 * history is empty. Lookups that move steadily through time cost O(1), others O(log n).
 */
#ifndef STACKDIVE_EVENTS_HISTORY_H
#define STACKDIVE_EVENTS_HISTORY_H

#include "base/array.h"
#include "base/map.h"

struct history_entry {
    uint64_t when;
    uint32_t value;
};

struct history {
    struct map keys;
    ARRAY(struct timeline) timelines;
};

/* For one key, `when` must never fall. */
void history_add(struct history *history, uint64_t key, uint64_t when, uint32_t value);
/* The key's last entry at or before `when`, and its first one after. NULL when there is none. */
const struct history_entry *history_before(struct history *history, uint64_t key, uint64_t when);
const struct history_entry *history_after(struct history *history, uint64_t key, uint64_t when);
/* The value of the last entry from `since` to `when`, or NONE. */
uint32_t history_value(struct history *history, uint64_t key, uint64_t since, uint64_t when);
void history_free(struct history *history);

#endif
