#include "base/id_index.h"

#include "base/memory.h"

#include <stdlib.h>

static size_t room_of(uint32_t mask)
{
    return mask - mask / 4;
}

bool id_index_reserve(struct id_index *index, size_t count)
{
    if (index->slots && count <= room_of(index->mask))
        return false;
    if (count > room_of(INT32_MAX))
        out_of_memory();
    index->mask |= 15;
    while (count > room_of(index->mask))
        index->mask = index->mask << 1 | 1;
    free(index->slots);
    index->slots = allocate((size_t)index->mask + 1, sizeof *index->slots);
    return true;
}

void id_index_free(struct id_index *index)
{
    free(index->slots);
    *index = (struct id_index){ 0 };
}
