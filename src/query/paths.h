/*
 * A tree under construction: distinct paths of frames, each with a greater id than its parent.
 * Most paths have few children, and the first few are found without hashing.
 */
#ifndef STACKDIVE_QUERY_PATHS_H
#define STACKDIVE_QUERY_PATHS_H

#include "base/progress.h"
#include "model/tree.h"

struct path {
    uint32_t parent, frame;
    uint32_t first_child, next_sibling; /* 0: none */
};

struct paths {
    ARRAY(struct path) list; /* path 0 is ROOT */
    /* The other children: by frame the first that has it, and by parent and frame all the rest. */
    ARRAY(struct first_path) first_of_frame;
    struct map later_children;
    uint32_t
        *sizes; /* by path, from the last numbering: of its subtree, or NONE without a number */
};

struct paths paths_new(uint32_t root_frame);
uint32_t paths_find_or_add(struct paths *paths, uint32_t parent, uint32_t frame);
void paths_free(struct paths *paths);

static inline uint32_t paths_count(const struct paths *paths)
{
    return (uint32_t)paths->list.count;
}

/* Returns the path of `parent` followed by `frame`. Only the commonest case is inline. */
static inline uint32_t paths_child(struct paths *paths, uint32_t parent, uint32_t frame)
{
    struct path *list = paths->list.items;

    if (list[parent].first_child != 0 || paths->list.count == paths->list.capacity)
        return paths_find_or_add(paths, parent, frame);
    list[paths->list.count] = (struct path){ .parent = parent, .frame = frame };
    return list[parent].first_child = (uint32_t)paths->list.count++;
}

/* Adds each path's value to those of its ancestors. */
void paths_accumulate(const struct paths *paths, double *values);

/*
 * Numbers the paths in pre-order, siblings by descending `rank` and then by name. Only ROOT, the
 * `wanted` paths and their ancestors get a number, and the others NONE; NULL wants all. The caller
 * frees the numbers, and may add no more paths. NULL when cancelled.
 */
uint32_t *paths_number(struct paths *paths, const struct frames *frames, const double *rank,
                       const bool *wanted, const struct progress *progress);
/* Returns how many paths have got a number. */
uint32_t paths_numbered(const struct paths *paths);
/* Gives a tree of that `count` its parents, ends and frames. Its frames must be those of the paths.
 */
void paths_to_nodes(const struct paths *paths, const uint32_t *node_of, struct tree *tree);
/* Does that to an empty tree, and gives it the other required arrays, zeroed. */
void paths_to_tree(const struct paths *paths, const uint32_t *node_of, struct tree *tree);

#endif
