/*
 * The lines of a V8 CPU profile. A node counts its own samples by line ("positionTicks"), but does
 * not say which sample fell on which, nor from which line it calls its children.
 */
#ifndef STACKDIVE_FORMATS_V8_TICKS_H
#define STACKDIVE_FORMATS_V8_TICKS_H

#include "formats/v8/nodes.h"

/*
 * Shares the weight of each node's samples among its lines, in proportion to their ticks and evenly
 * over time. `sampled` has the link of each sample. The samples at most about double.
 */
void v8_ticks_spread(const struct v8_nodes *nodes, struct links *links, const uint32_t *sampled,
                     struct source *source);

#endif
