/* The names of inlined functions, which a PDB keeps among its types and not among its symbols. */
#ifndef STACKDIVE_SYMBOLS_PDB_INLINEES_H
#define STACKDIVE_SYMBOLS_PDB_INLINEES_H

#include "base/map.h"
#include "symbols/functions.h"
#include "symbols/pdb/msf.h"

/* A stream of numbered records, with an index that locates one of them in every few kilobytes. */
struct type_stream {
    bool is_open;
    struct msf_span records;
    uint32_t first_id, end_id;
    ARRAY(struct type_mark) marks;
};

/* A zeroed table is empty. */
struct inlinees {
    struct type_stream ids, types;
    struct map by_id;
    ARRAY(struct function *) list;
    struct arena arena;
};

/*
 * Returns a function whose `start` is its id, and whose name is qualified as a procedure's is. NULL
 * if the PDB does not name it. Each is read once, and no stream is read whole.
 */
const struct function *inlinees_find(struct inlinees *inlinees, struct msf *msf, uint32_t id);
void inlinees_free(struct inlinees *inlinees);

#endif
