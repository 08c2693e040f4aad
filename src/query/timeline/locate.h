/* Finds where in a timeline a frame, a row of another table or a match of the search lies. */
#ifndef STACKDIVE_QUERY_TIMELINE_LOCATE_H
#define STACKDIVE_QUERY_TIMELINE_LOCATE_H

#include "query/timeline/timeline.h"

struct time_place {
    size_t lane;
    uint32_t row; /* 0 is the lane's own, and then comes one for each level */
    struct span span;
};

/* What is left out is NULL, NONE, NO_ID or NAN, as time_target_none() has it. */
struct time_target {
    enum lane_kind kind;
    int64_t pid, tid;
    struct span span;
    uint32_t call;
    const char *name; /* of a frame or a mark */
    struct texts callers; /* outermost first; they count if `has_callers` and such a stack exists */
    bool has_callers;

    /* A search has these instead. It finds the match after `from` (1), before it (-1), or else as
     * above. */
    const char *pattern;
    int step;
    struct time_place from;
};

struct time_target time_target_none(void);

/*
 * Finds the longest stretch or mark that fits, within the query's range if there is one there. For
 * a target that names nothing, it finds the lane. `*count` is the number that fit, which may be 0.
 */
bool timeline_locate(const struct timeline *timeline, const struct time_target *target,
                     struct time_place *place, size_t *count, struct progress *progress,
                     struct error *error);

#endif
