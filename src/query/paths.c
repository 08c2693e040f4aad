#include "query/paths.h"

#include "os/thread.h"

enum { PATHS_PER_CHECK = 1 << 12, UNHASHED_CHILDREN = 4 };

struct sibling {
    double rank;
    const char *name;
    uint32_t path;
};

struct first_path {
    uint32_t parent, path; /* the second is 0 while there is none */
};

struct paths paths_new(uint32_t root_frame)
{
    struct paths paths = { 0 };

    ARRAY_PUSH(paths.list, (struct path){ .parent = NONE, .frame = root_frame });
    return paths;
}

/* Where a path has very many children, most of their frames occur nowhere else. */
static uint32_t later_child(struct paths *paths, uint32_t parent, uint32_t frame, uint32_t fresh)
{
    ARRAY_EXTEND(paths->first_of_frame, (size_t)frame + 1);
    struct first_path *first = &paths->first_of_frame.items[frame];

    if (first->path == 0)
        *first = (struct first_path){ parent, fresh };
    return first->parent == parent
               ? first->path
               : map_get_or_put(&paths->later_children, key_of_pair(parent, frame), fresh);
}

uint32_t paths_find_or_add(struct paths *paths, uint32_t parent, uint32_t frame)
{
    uint32_t fresh = paths_count(paths);

    ARRAY_RESERVE(paths->list, (size_t)fresh + 1);
    struct path *list = paths->list.items;
    uint32_t *link = &list[parent].first_child;
    for (int passed = 0; *link != 0; passed++, link = &list[*link].next_sibling) {
        if (list[*link].frame == frame)
            return *link;
        if (passed == UNHASHED_CHILDREN - 1) {
            uint32_t child = later_child(paths, parent, frame, fresh);
            if (child != fresh)
                return child;
            link = &list[*link].next_sibling;
            break;
        }
    }
    list[paths->list.count++] = (struct path){ parent, frame, .next_sibling = *link };
    return *link = fresh;
}

void paths_free(struct paths *paths)
{
    ARRAY_FREE(paths->list);
    free(paths->sizes);
    paths->sizes = NULL;
    ARRAY_FREE(paths->first_of_frame);
    map_free(&paths->later_children);
}

void paths_accumulate(const struct paths *paths, double *values)
{
    for (uint32_t path = paths_count(paths); path-- > 1;)
        values[paths->list.items[path].parent] += values[path];
}

static int highest_first(const void *first, const void *second)
{
    const struct sibling *a = first, *b = second;

    return COMPARE(b->rank, a->rank);
}

static int by_name(const void *first, const void *second)
{
    const struct sibling *a = first, *b = second;
    int order = strcmp(a->name, b->name);

    return order ? order : COMPARE(a->path, b->path);
}

/* Most nodes that branch have two or three children, for which qsort() is mostly overhead. */
static inline void sort_few(struct sibling *siblings, size_t count,
                            int (*compare)(const void *, const void *))
{
    enum { FEW = 12 };

    if (count > FEW) {
        sort_items(siblings, count, sizeof *siblings, compare);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        struct sibling moved = siblings[i];
        size_t at = i;
        for (; at > 0 && compare(&siblings[at - 1], &moved) > 0; at--)
            siblings[at] = siblings[at - 1];
        siblings[at] = moved;
    }
}

/* Names lie all over memory, so they are fetched only for ties. */
static void sort_siblings(struct sibling *siblings, size_t count, const struct path *list,
                          const struct frames *frames)
{
    sort_few(siblings, count, highest_first);
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && siblings[end].rank == siblings[start].rank)
            end++;
        if (end - start == 1)
            continue;
        for (size_t i = start; i < end; i++)
            siblings[i].name = frames_name(frames, list[siblings[i].path].frame);
        sort_few(siblings + start, end - start, by_name);
    }
}

/* Returns the size of each subtree without the paths that get no number, and NONE for those. */
static uint32_t *measure(const struct paths *paths, const bool *wanted)
{
    const struct path *list = paths->list.items;
    uint32_t *size = allocate(paths_count(paths), sizeof *size);

    for (uint32_t path = paths_count(paths); path-- > 1;) {
        if (size[path] == 0 && wanted && !wanted[path])
            size[path] = NONE;
        else
            size[list[path].parent] += ++size[path];
    }
    size[0]++;
    return size;
}

/* The paths in a range order their children. No two ranges write the same. */
struct ordering {
    const struct paths *paths;
    const struct frames *frames;
    const double *rank;
    const struct progress *progress;
    uint32_t *distances; /* by path, from its parent */
    uint32_t from, to;
};

static void order_children(void *context)
{
    const struct ordering range = *(struct ordering *)context;
    const struct path *list = range.paths->list.items;
    const uint32_t *sizes = range.paths->sizes;
    ARRAY(struct sibling) siblings = { 0 };

    for (uint32_t path = range.from; path < range.to; path++) {
        uint32_t child = list[path].first_child, distance = 1;

        if (path % PATHS_PER_CHECK == 0 && progress_cancelled(range.progress))
            break;
        if (child == 0)
            continue;
        if (list[child].next_sibling == 0) {
            range.distances[child] = distance;
            continue;
        }
        for (siblings.count = 0; child != 0; child = list[child].next_sibling)
            if (sizes[child] != NONE)
                ARRAY_PUSH(siblings, (struct sibling){ .rank = range.rank[child], .path = child });
        sort_siblings(siblings.items, siblings.count, list, range.frames);
        for (size_t i = 0; i < siblings.count; i++) {
            range.distances[siblings.items[i].path] = distance;
            distance += sizes[siblings.items[i].path];
        }
    }
    ARRAY_FREE(siblings);
}

uint32_t *paths_number(struct paths *paths, const struct frames *frames, const double *rank,
                       const bool *wanted, const struct progress *progress)
{
    const struct path *list = paths->list.items;
    uint32_t count = paths_count(paths);
    struct side_task aside;

    ARRAY_FREE(paths->first_of_frame);
    map_free(&paths->later_children);
    free(paths->sizes);
    const uint32_t *sizes = paths->sizes = measure(paths, wanted);
    uint32_t *number = reallocate(NULL, count, sizeof *number);
    struct ordering first = { paths, frames, rank, progress, number, 0, count / 2 };
    struct ordering second = { paths, frames, rank, progress, number, count / 2, count };

    number[0] = 0;
    side_task_start(&aside, order_children, &second, count / 2);
    order_children(&first);
    side_task_wait(&aside);
    if (progress_cancelled(progress)) {
        free(number);
        return NULL;
    }
    for (uint32_t path = 1; path < count; path++)
        number[path] = sizes[path] == NONE ? NONE : number[path] + number[list[path].parent];
    return number;
}

uint32_t paths_numbered(const struct paths *paths)
{
    return paths->sizes[0];
}

void paths_to_nodes(const struct paths *paths, const uint32_t *node_of, struct tree *tree)
{
    const struct path *list = paths->list.items;
    uint32_t *parent = tree->parent = reallocate(NULL, tree->count, sizeof *parent);
    uint32_t *end = tree->end = reallocate(NULL, tree->count, sizeof *end);
    uint32_t *frame = tree->frame = reallocate(NULL, tree->count, sizeof *frame);

    for (uint32_t path = 0, count = paths_count(paths); path < count; path++) {
        uint32_t node = node_of[path];
        if (node == NONE)
            continue;
        parent[node] = path == 0 ? NONE : node_of[list[path].parent];
        end[node] = node + paths->sizes[path];
        frame[node] = list[path].frame;
    }
}

void paths_to_tree(const struct paths *paths, const uint32_t *node_of, struct tree *tree)
{
    tree->count = paths_numbered(paths);
    paths_to_nodes(paths, node_of, tree);
    tree->self = allocate(tree->count, sizeof *tree->self);
    tree->total = allocate(tree->count, sizeof *tree->total);
    tree->flags = allocate(tree->count, sizeof *tree->flags);
}
