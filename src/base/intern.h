/*
 * Gives each distinct byte string a dense id, counted from 0. The stored
 * copies never move, end in a NUL and are 8-byte aligned. A zeroed table is empty.
 */
#ifndef STACKDIVE_BASE_INTERN_H
#define STACKDIVE_BASE_INTERN_H

#include "base/arena.h"
#include "base/array.h"
#include "base/map.h"

struct intern {
    struct arena arena;
    ARRAY(struct bytes) entries;
    struct intern_slot *slots;
    size_t slot_count;
};

/* A new string gets the id that intern_count() returned before the call. */
uint32_t intern_add(struct intern *table, struct bytes bytes);
/* The same for text from a file: what is not UTF-8 becomes U+FFFD. */
uint32_t intern_add_repaired(struct intern *table, struct bytes text);
/* NONE when absent. */
uint32_t intern_find(const struct intern *table, struct bytes bytes);
/* The table's own copy of `text`: equal texts give equal pointers. */
const char *intern_copy(struct intern *table, const char *text);
void intern_free(struct intern *table);

static inline uint32_t intern_count(const struct intern *table)
{
    return (uint32_t)table->entries.count;
}

static inline struct bytes intern_bytes(const struct intern *table, uint32_t id)
{
    return table->entries.items[id];
}

static inline const char *intern_text(const struct intern *table, uint32_t id)
{
    return (const char *)table->entries.items[id].data;
}

#endif
