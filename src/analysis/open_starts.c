#include "analysis/open_starts.h"

uint32_t open_starts_push(struct open_starts *starts, uint64_t key, int64_t tid, bool is_reserved)
{
    uint32_t older = open_starts_newest(starts, key);
    uint32_t entry = starts->spare.count > 0 ? starts->spare.items[--starts->spare.count]
                                             : (uint32_t)starts->links.count;

    ARRAY_EXTEND(starts->links, (size_t)entry + 1);
    starts->links.items[entry] = (struct open_link){ key, tid, older, NONE, is_reserved };
    if (older != NONE)
        starts->links.items[older].newer = entry;
    map_put(&starts->newest, key, entry);
    return entry;
}

void open_starts_remove(struct open_starts *starts, uint32_t entry)
{
    struct open_link *links = starts->links.items, link = links[entry];

    if (link.older != NONE)
        links[link.older].newer = link.newer;
    if (link.newer != NONE)
        links[link.newer].older = link.older;
    else if (link.older != NONE)
        map_put(&starts->newest, link.key, link.older);
    else
        map_remove(&starts->newest, link.key);
    ARRAY_PUSH(starts->spare, entry);
}

uint32_t open_starts_preferred(const struct open_starts *starts, uint64_t key, int64_t tid)
{
    uint32_t fallback = NONE, entry = open_starts_newest(starts, key);

    for (int i = 0; i < OPEN_STARTS_REACH && entry != NONE; i++) {
        const struct open_link *link = &starts->links.items[entry];
        if (link->tid == tid)
            return entry;
        if (fallback == NONE && !link->is_reserved)
            fallback = entry;
        entry = link->older;
    }
    return fallback;
}

void open_starts_free(struct open_starts *starts)
{
    map_free(&starts->newest);
    ARRAY_FREE(starts->links);
    ARRAY_FREE(starts->spare);
}
