/*
 * The starts that wait for their stop, for regions and operations alike. Each key has a stack of
 * them, and a stop takes the newest, because instrumented code nests: a command lookup starts
 * another. Memory goes with the number that are open at once.
 */
#ifndef STACKDIVE_ANALYSIS_OPEN_STARTS_H
#define STACKDIVE_ANALYSIS_OPEN_STARTS_H

#include "base/array.h"
#include "base/map.h"

/* A search goes through at most this many of a key's starts. */
enum { OPEN_STARTS_REACH = 256 };

struct open_link {
    uint64_t key;
    int64_t tid;
    uint32_t older, newer; /* entries with the same key, or NONE */
    bool is_reserved; /* only its own thread's stop prefers it */
};

/*
 * A zeroed set is empty. Entries are small numbers that get used again, by which the caller indexes
 * what it knows of each start. The same pushes and removals always give the same numbers.
 */
struct open_starts {
    struct map newest; /* by key */
    ARRAY(struct open_link) links; /* by entry */
    ARRAY(uint32_t) spare;
};

/* Returns the new entry. */
uint32_t open_starts_push(struct open_starts *starts, uint64_t key, int64_t tid, bool is_reserved);
void open_starts_remove(struct open_starts *starts, uint32_t entry);
/* Returns the thread's newest entry, or else the newest that is not reserved; or NONE. */
uint32_t open_starts_preferred(const struct open_starts *starts, uint64_t key, int64_t tid);
void open_starts_free(struct open_starts *starts);

/* These two return NONE when there is no such entry. */
static inline uint32_t open_starts_newest(const struct open_starts *starts, uint64_t key)
{
    return map_get(&starts->newest, key);
}

static inline uint32_t open_starts_older(const struct open_starts *starts, uint32_t entry)
{
    return starts->links.items[entry].older;
}

#endif
