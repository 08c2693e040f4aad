/*
 * When the nodes of a tree ran, by the cells of a strip. The samples of a subtree are one range,
 * and a running sum is kept for every few thousand, so even the root's costs no more than a short
 * range.
 */
#ifndef STACKDIVE_TUI_APP_TIMES_H
#define STACKDIVE_TUI_APP_TIMES_H

#include "query/result.h"
#include "tui/widgets/strip.h"

/* A zeroed struct has no cells. */
struct times {
    const struct result *result;
    struct strip all;
    ARRAY(struct strip) running; /* item N has the first N blocks of samples */
};

/* Takes one pass over the samples. `empty` gives the cells. */
void times_gather(struct times *times, const struct result *result, struct strip empty);
/* Takes one pass too, and serves a strip with any cells. */
void times_add_all(const struct result *result, struct strip *strip);
/* Adds a subtree's samples to a strip that has the same cells. */
void times_add_subtree(const struct times *times, uint32_t node, struct strip *strip);

#endif
