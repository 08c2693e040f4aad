/* The result of a query, with all that the views of its tree share. A job makes it. */
#ifndef STACKDIVE_TUI_APP_SCENE_H
#define STACKDIVE_TUI_APP_SCENE_H

#include "base/number.h"
#include "query/calls/label.h"
#include "query/diff/baseline.h"
#include "query/result.h"
#include "tui/app/times.h"
#include "tui/app/worker.h"
#include "tui/widgets/foldout.h"

struct scene {
    struct result *result;
    const struct tree *tree;
    uint64_t generation; /* of the document */
    bool is_followed;
    struct excerpt excerpt; /* the document's */
    uint64_t *name_hash; /* by frame: what stays the same from one scene to the next */
    struct map node_of_name; /* by that hash: its heaviest node; in a tree of calls, its first */
    /* With --baseline the tree is a diff's. Without it, these arrays and the name are NULL. */
    struct baseline baseline;
    const char *baseline_name;
    int decimals; /* of a weight */

    struct foldout foldout;
    uint8_t *first_folds; /* before the user's own are applied */
    bool has_matches; /* NODE_MATCH tells the user something */
    uint32_t best_match; /* a node, or 0 */
    double picked_calls; /* how many the filters pick out; NAN if they pick none, or in samples */

    struct value_filters *value_filters;
    struct call_label label; /* for the rows of a tree of calls */
    struct trace drawn_calls; /* borrows the calls, and has a copy of frames that jobs may add to */

    struct warnings warnings; /* the trace's too */
    bool has_events, has_exceptions;
    double start_ms, end_ms; /* the time that it covers; equal when it has no times */
    struct span whole; /* the same without --start and --end */
    struct result *without_range; /* NULL until a range is picked anew */
    struct times times;
    struct arena arena;
    struct source_listing *sources;
    size_t source_count;
};

/*
 * NULL on failure. `opened_calls` has identities, whose callees are shown whatever the filters say.
 * The timeline is made ready for a screen of so many columns.
 */
struct scene *scene_make(const struct work *work, const uint64_t *opened_calls, size_t count,
                         int columns);
void scene_free(struct scene *scene);

/* Returns what tells the node from its siblings in any scene. A call's is its own in all the tree.
 */
uint64_t scene_identity(const struct scene *scene, uint32_t node);

/* Returns that of a process or a thread in a scene whose file has not been read to its end. */
uint64_t scene_owner_identity(const struct scene *scene, uint32_t node);

/* Whether it is made from an excerpt of the file. Accepts NULL. */
static inline bool scene_is_partial(const struct scene *scene)
{
    return scene && scene->excerpt.share > 0;
}

/* Whether a node is one invocation, and not a path that many samples share. */
static inline bool scene_is_calls(const struct scene *scene)
{
    return scene->tree->call != NULL;
}

static inline struct frame scene_frame(const struct scene *scene, uint32_t node)
{
    return frames_get(&scene->tree->frames, scene->tree->frame[node]);
}

static inline uint64_t scene_name_hash(const struct scene *scene, uint32_t node)
{
    return scene->name_hash[scene->tree->frame[node]];
}

/* Returns the room that a node deserves: its total, with what has gone since the baseline. */
static inline double scene_extent(const struct scene *scene, uint32_t node)
{
    return (scene->baseline.total ? scene->baseline.extent : scene->tree->total)[node];
}

/* Returns the end of the hot path below a node; with a baseline, of the largest change. */
uint32_t scene_hot_end(const struct scene *scene, uint32_t from);
/* 0 for a leaf. */
uint32_t scene_heaviest_child(const struct tree *tree, uint32_t node);
/* The heaviest node of that name, or 0. */
uint32_t scene_node_named(const struct scene *scene, uint64_t name_hash);

/* A weight's part of the whole tree's, from 0 to 1. */
double scene_share(const struct scene *scene, double weight);
struct number_text scene_weight(const struct scene *scene, double weight);
struct number_text scene_percent(const struct scene *scene, double weight);
/* With its sign. */
struct number_text scene_change(const struct scene *scene, double change);

#endif
