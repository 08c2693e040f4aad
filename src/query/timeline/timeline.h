/*
 * What each thread did, in time order and ready for questions about any part of that time. A lane
 * is a list of slices that do not overlap, and a slice is a time that a thread spent on one stack.
 * A stretch is the run of slices in which the thread never left one frame.
 *
 * No question reads more than a few blocks of slices, so a screen costs by its cells. A timeline
 * borrows nothing and never changes, so any thread may read it, also after its document has grown.
 */
#ifndef STACKDIVE_QUERY_TIMELINE_TIMELINE_H
#define STACKDIVE_QUERY_TIMELINE_TIMELINE_H

#include "model/tree.h"
#include "query/query.h"
#include "wpa/regions/regions.h"

struct time_slice {
    double start_ms, end_ms;
    uint32_t node; /* 0 without a frame; in a band, its index among the marks */
    unsigned shared : 24; /* how many frames go on from the slice before it */
    unsigned reason : 8; /* enum wait_reason */
};

/* The first three are bands. What they hold may overlap, so it is spread over rows. */
enum lane_kind { LANE_GC, LANE_REGIONS, LANE_OPERATIONS, LANE_THREAD };

struct time_lane {
    enum lane_kind kind;
    int64_t pid, tid; /* NO_ID when not known */
    const char *process, *name; /* "" when not known */
    size_t first, end; /* among the slices; a band leaves them to its rows */
    size_t first_row, row_count;
    size_t left_out; /* of a band: what found no room in its rows */
    double running_ms, weight; /* within the query's range; the weight only breaks ties */
};

/* A pause, an instance of a region, or an operation. */
struct band_mark {
    const char *name, *detail; /* the detail may be "" */
};

/* A node's frames, less its process and thread. */
struct ancestry {
    uint32_t caller; /* or 0 */
    uint32_t jump; /* a farther caller, by which any is reached in O(log depth) */
    uint32_t depth;
};

struct timeline {
    struct tree tree;
    struct ancestry *ancestry; /* by node */
    bool *is_own; /* by frame: it is the user's code; NULL unless it is for a view */

    ARRAY(struct time_lane) lanes; /* the bands, and then the threads, busiest first */
    ARRAY(struct time_lane) rows;
    ARRAY(struct time_slice) slices;
    ARRAY(struct slice_block) blocks;
    ARRAY(struct band_mark) marks;

    const char *source;
    struct span extent; /* of the trace */
    struct span range; /* the part of it that --start and --end leave */
    double shortest_ms; /* of the slices */
    bool has_waits;
    bool has_moments; /* the samples are events, such as throws, which take no time */
    struct warnings warnings;
    struct arena arena;
};

/*
 * A view gets the bands too, and the slices outside the range. Stacks without times give no lanes.
 * Free the zeroed timeline either way.
 */
bool timeline_make(struct timeline *timeline, struct document *document, const struct query *query,
                   bool is_view, struct progress *progress, struct error *error);
void timeline_free(struct timeline *timeline);
/* Returns, as a sentence, why the query's stacks have no order in time; or NULL. It is quick. */
const char *timeline_missing_reason(const struct document *document, const struct query *query);

/* What a lane holds in some time. A moment counts if it is at the start, and not at the end. */
struct cover {
    size_t first, end; /* among the slices */
    double running_ms, waiting_ms, idle_ms;
};

struct cover timeline_cover(const struct timeline *timeline, const struct time_lane *lane,
                            struct span span);
/* These return the first and the last slice of the stretch at a level, which counts from 0. */
size_t timeline_stretch_first(const struct timeline *timeline, size_t slice, uint32_t level);
size_t timeline_stretch_last(const struct timeline *timeline, size_t slice, uint32_t level);
/* Returns the node's caller at that level; or the node itself, if it is no deeper. */
uint32_t timeline_node_at(const struct timeline *timeline, uint32_t node, uint32_t level);

static inline struct frame timeline_frame(const struct timeline *timeline, uint32_t node)
{
    return frames_get(&timeline->tree.frames, timeline->tree.frame[node]);
}

/* The rest serves the files that make a timeline. */

/* Takes the tree over, before any slice is added. */
void timeline_take_tree(struct timeline *timeline, struct tree *tree);
/* Adds a slice to the last lane. It must not begin before the last one has ended. */
void timeline_add_slice(struct timeline *timeline, struct span span, uint32_t node,
                        unsigned reason);
/* Sums the slices up in blocks, after which questions may be asked. */
void timeline_index(struct timeline *timeline);
bool timeline_add_bands(struct timeline *timeline, struct document *document,
                        const struct query *query, struct progress *progress, struct error *error);

#endif
