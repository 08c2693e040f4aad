/*
 * The selected calls as a tree with a shape and no weights, which is all that the uniqueness modes
 * need. Only the rows that survive them are weighed.
 */
#ifndef STACKDIVE_QUERY_CALLS_SKETCH_H
#define STACKDIVE_QUERY_CALLS_SKETCH_H

#include "query/calls/select.h"
#include "query/result.h"

struct sketch {
    struct tree tree; /* parent, call, flags (with roles) and frame (the trace's); maybe times */
    uint32_t *absorbed; /* by node, the calls that were folded into it; NULL if there can be none */
};

/* Fills a zeroed sketch with the calls that have MARK_DRAWN. `extras` may be NULL. */
void sketch_draw(struct sketch *sketch, const struct call_selection *selection,
                 const struct result_extras *extras);
void sketch_free(struct sketch *sketch);

/* How many calls a node stands for. */
static inline uint32_t sketch_weight(const struct sketch *sketch, const struct calls *calls,
                                     uint32_t node)
{
    bool is_call = node > 0 && calls->kind[sketch->tree.call[node]] != CALL_THREAD;
    return is_call + (sketch->absorbed ? sketch->absorbed[node] : 0);
}

#endif
