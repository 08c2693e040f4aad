#include "analysis/region_cache.h"

struct region_cache {
    struct texts files;
    struct regions *regions;
    struct region_cache *older;
};

const struct regions *region_cache_find(const struct region_cache *cache, struct texts files)
{
    while (cache && !texts_equal(cache->files, files))
        cache = cache->older;
    return cache ? cache->regions : NULL;
}

void region_cache_add(struct region_cache **cache, struct texts files, struct regions *regions)
{
    struct region_cache *entry = allocate(1, sizeof *entry);
    *entry = (struct region_cache){ .regions = regions, .older = *cache };
    for (size_t i = 0; i < files.count; i++)
        entry->files = texts_with(&regions->arena, entry->files, files.items[i]);
    *cache = entry;
}

void region_cache_free(struct region_cache *cache)
{
    while (cache) {
        struct region_cache *older = cache->older;
        regions_free(cache->regions);
        free(cache);
        cache = older;
    }
}
