/* Which bytes of one procedure are the code of functions that were inlined into it. */
#ifndef STACKDIVE_SYMBOLS_PDB_INLINE_SITES_H
#define STACKDIVE_SYMBOLS_PDB_INLINE_SITES_H

#include "base/map.h"
#include "symbols/pdb/msf.h"

/* A run of code from one line of an inlined function. It holds what was inlined into that, too. */
struct inline_range {
    uint32_t start, end; /* from the start of the procedure */
    uint32_t site, parent; /* inlined calls count from 1, and 0 is the procedure */
    uint32_t inlinee; /* the function's id */
    uint32_t file; /* NONE for the one in which the function starts */
    uint32_t line; /* to be added to the function's first line, modulo 2^32 */
};

/* A zeroed list is empty. */
struct inline_sites {
    ARRAY(struct inline_range) ranges;
};

/* `records` starts at the procedure's own. On damage the list stays empty. */
bool inline_sites_read(struct inline_sites *sites, struct msf *msf, struct msf_span records,
                       struct error *error);
/* Returns the range at `offset` among those inlined straight into `parent`, or NULL. O(log n). */
const struct inline_range *inline_sites_find(const struct inline_sites *sites, uint32_t parent,
                                             uint32_t offset);

#endif
