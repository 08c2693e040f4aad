#include "model/preorder.h"

#include "base/map.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

uint32_t *preorder_descendants(const uint32_t *parent, uint32_t count)
{
    uint32_t *below = allocate(count, sizeof *below);
    for (uint32_t node = count; node-- > 0;)
        if (parent[node] != NONE)
            below[parent[node]] += below[node] + 1;
    return below;
}

uint32_t *preorder_places(const uint32_t *parent, uint32_t count, const uint32_t *sequence)
{
    uint32_t *below = preorder_descendants(parent, count);

    /* Each entry first holds its node's distance from the parent. The way down then sums those. */
    uint32_t *place = allocate(count, sizeof *place);
    uint32_t *taken = allocate(count, sizeof *taken);
    uint32_t taken_by_roots = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t node = sequence ? sequence[i] : i;
        uint32_t *before = parent[node] == NONE ? &taken_by_roots : &taken[parent[node]];
        place[node] = *before;
        *before += below[node] + 1;
    }
    for (uint32_t node = 0; node < count; node++)
        if (parent[node] != NONE)
            place[node] += place[parent[node]] + 1;

    free(taken);
    free(below);
    return place;
}

void *preorder_move(void *items, size_t size, const uint32_t *place, uint32_t count)
{
    if (!items)
        return NULL;
    char *moved = allocate(count, size);
    for (size_t node = 0; node < count; node++)
        memcpy(moved + place[node] * size, (const char *)items + node * size, size);
    free(items);
    return moved;
}

uint32_t *preorder_move_parents(uint32_t *parent, const uint32_t *place, uint32_t count)
{
    for (uint32_t node = 0; node < count; node++)
        if (parent[node] != NONE)
            parent[node] = place[parent[node]];
    return preorder_move(parent, sizeof *parent, place, count);
}
