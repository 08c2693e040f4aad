#include "query/samples/shape.h"

#include "os/thread.h"
#include "query/top.h"

enum { SLOTS_PER_UPDATE = 1 << 14 };

/* This is so small that total time only breaks ties in CPU time. */
#define TIE_BREAKER 1e-12

struct builder {
    const struct catalog *catalog;
    struct frames *frames;
    const uint8_t *fates;
    bool collapses_recursion, has_groups;
    uint32_t *shown; /* by frame of the stacks: its frame in the tree, or 0 until it has one */
    struct id_index by_name; /* the frames of the tree, but for ROOT */
    ARRAY(uint32_t) groups; /* by frame of the tree */
};

/* Returns the tree's frame of that name. Each line of a function counts as a name of its own. */
static uint32_t frame_of_name(struct builder *builder, const struct frame *frame, uint32_t group)
{
    uint64_t hash = bytes_hash(bytes_of_text(frame->name));

    if (frame->line)
        hash = hash_number(hash + frame->line) ^ bytes_hash(bytes_of_text(frame->file));
    struct id_search search = id_index_search(&builder->by_name, hash);
    for (uint32_t id; (id = id_search_next(&search)) != NONE;) {
        struct frame known = frames_get(builder->frames, id);
        if (strcmp(known.name, frame->name) == 0 && known.line == frame->line &&
            (!known.line || strcmp(known.file, frame->file) == 0))
            return id;
    }
    uint32_t id = frames_append(builder->frames, frame);
    id_search_put(&search, id);
    ARRAY_PUSH(builder->groups, group);
    return id;
}

static uint32_t shown_frame(struct builder *builder, uint32_t frame)
{
    const struct catalog_entry *entry = &builder->catalog->entries[frame];

    if (builder->shown[entry->twin] == 0) {
        struct frame shown = catalog_shown(builder->catalog, frame);
        builder->shown[entry->twin] = frame_of_name(builder, &shown, entry->group);
    }
    return builder->shown[frame] = builder->shown[entry->twin];
}

static bool is_folded(enum fate fate, uint32_t parent)
{
    return fate == FATE_ALWAYS_FOLDED || (fate == FATE_FOLDED && parent != 0);
}

/* Returns the path below `parent`, or `parent` itself when the frame merges into it. */
static inline uint32_t descend(struct builder *builder, struct paths *paths, uint32_t parent,
                               uint32_t frame)
{
    uint32_t last = paths->list.items[parent].frame;

    if (builder->has_groups) {
        uint32_t group = builder->catalog->entries[frame].group;
        if (group != NONE && group == builder->groups.items[last])
            return parent;
    }
    uint32_t shown = builder->shown[frame] ? builder->shown[frame] : shown_frame(builder, frame);
    if (builder->collapses_recursion && shown == last && parent != 0)
        return parent;
    return paths_child(paths, parent, shown);
}

/* `weighed` is a copy, whose fields need not be read again after each mark that is written. */
static void place_slots(struct builder *builder, struct shape *shape, struct weighed weighed,
                        uint32_t from, uint32_t to)
{
    const uint8_t *fates = builder->fates;
    uint32_t *place = shape->place;

    for (uint32_t slot = from; slot < to; slot++) {
        if (!has_mark(&weighed, slot, MARK_LIVE) || has_mark(&weighed, slot, MARK_ABOVE_FOCUS))
            continue;
        uint32_t frame = slot_frame(&weighed, slot), parent = place[caller_slot(&weighed, slot)];
        enum fate fate = fates[frame];
        bool is_shown = fate != FATE_SKIPPED && !is_folded(fate, parent);
        uint32_t path = is_shown ? descend(builder, &shape->paths, parent, frame) : parent;

        place[slot] = path;
        if (path == parent && fate != FATE_SKIPPED)
            set_mark(&weighed, slot, MARK_ABSORBED);
    }
}

/* Returns how many slots are live, and so the most paths that they can make. */
static uint32_t count_live(const struct weighed *weighed)
{
    uint32_t count = 0;

    for (uint32_t slot = 0; slot < weighed->slots; slot++)
        count += has_mark(weighed, slot, MARK_LIVE);
    return count;
}

bool shape_build(struct shape *shape, struct frames *frames, struct weighed *weighed,
                 const struct catalog *catalog, const uint8_t *fates, bool collapses_recursion,
                 struct error *error)
{
    struct builder builder = { catalog,
                               frames,
                               fates,
                               collapses_recursion,
                               .has_groups = intern_count(&catalog->labels) > 0,
                               .shown = allocate(catalog->count, sizeof(uint32_t)) };
    bool ok = true;

    shape->paths = paths_new(frames_add_marker(frames, MARKER_ROOT));
    uint32_t most = count_live(weighed);
    ARRAY_RESERVE(shape->paths.list, most);
    shape->place = allocate(weighed->slots, sizeof *shape->place);
    ARRAY_PUSH(builder.groups, NONE);
    id_index_reserve(&builder.by_name, (size_t)catalog->twin_count + 1);
    progress_begin(catalog->progress, "building the tree", weighed->slots);
    for (uint32_t from = 1, to; ok && from < weighed->slots; from = to) {
        to = from + MIN(weighed->slots - from, SLOTS_PER_UPDATE);
        place_slots(&builder, shape, *weighed, from, to);
        ok = progress_update(catalog->progress, to, error);
    }
    free(builder.shown);
    id_index_free(&builder.by_name);
    ARRAY_FREE(builder.groups);
    return ok;
}

void shape_free(struct shape *shape)
{
    paths_free(&shape->paths);
    free(shape->place);
    shape->place = NULL;
}

/* Returns, by path, the weight of the stacks through it that have `mark`. */
static double *totals_of(const struct shape *shape, const struct weighed *weighed, unsigned mark)
{
    double *totals = allocate(paths_count(&shape->paths), sizeof *totals);

    for (uint32_t slot = 0; slot < weighed->slots; slot++)
        if (has_mark(weighed, slot, MARK_SAMPLED) && has_mark(weighed, slot, mark))
            totals[shape->place[slot]] += weighed->weight[slot];
    paths_accumulate(&shape->paths, totals);
    return totals;
}

static bool *sampled_paths(const struct shape *shape, const struct weighed *weighed)
{
    bool *is_sampled = allocate(paths_count(&shape->paths), sizeof *is_sampled);
    const struct weighed own = *weighed;
    const uint32_t *place = shape->place;

    for (uint32_t slot = 0; slot < own.slots; slot++)
        is_sampled[place[slot]] |= has_mark(&own, slot, MARK_SAMPLED);
    return is_sampled;
}

static uint32_t *number_paths(struct shape *shape, const struct frames *frames,
                              const struct weighed *weighed, unsigned flags,
                              const struct progress *progress)
{
    double *rank = totals_of(shape, weighed, MARK_SAMPLED);
    bool *wanted = sampled_paths(shape, weighed);

    if (flags & LAYOUT_OWNERS_BY_CPU) {
        double *cpu = totals_of(shape, weighed, MARK_CPU);
        for (uint32_t path = 1; path < paths_count(&shape->paths); path++)
            if (frame_kind_is_owner(frames_kind(frames, shape->paths.list.items[path].frame)))
                rank[path] = cpu[path] + rank[path] * TIE_BREAKER;
        free(cpu);
    }
    uint32_t *node_of = paths_number(&shape->paths, frames, rank, wanted, progress);
    free(rank);
    free(wanted);
    return node_of;
}

static void add_to_ancestors(const struct tree *tree, double *weights)
{
    for (uint32_t node = tree->count; weights && node-- > 1;)
        weights[tree->parent[node]] += weights[node];
}

/* Adds each weight to its node alone. */
static void add_weights(const struct shape *shape, const struct weighed *weighed,
                        const uint32_t *node_of, struct tree *tree)
{
    for (uint32_t slot = 0; slot < weighed->slots; slot++) {
        if (!has_mark(weighed, slot, MARK_SAMPLED))
            continue;
        uint32_t node = node_of[shape->place[slot]];
        tree->self[node] += weighed->weight[slot];
        if (tree->cpu && has_mark(weighed, slot, MARK_CPU))
            tree->cpu[node] += weighed->weight[slot];
        if (tree->unknown && has_mark(weighed, slot, MARK_UNKNOWN))
            tree->unknown[node] += weighed->weight[slot];
    }
}

/* Each of the two steps of a layout has a half for another core, which writes other arrays. */
struct laying {
    struct shape *shape;
    const struct weighed *weighed;
    const uint32_t *node_of; /* by path */
    struct tree *tree;
};

static void make_nodes(void *context)
{
    const struct laying *laying = context;

    paths_to_nodes(&laying->shape->paths, laying->node_of, laying->tree);
    paths_free(&laying->shape->paths);
}

static void place_slots_in_tree(void *context)
{
    const struct laying laying = *(struct laying *)context;
    const struct weighed weighed = *laying.weighed;
    uint32_t *place = laying.shape->place;
    uint8_t *flags = laying.tree->flags = allocate(laying.tree->count, sizeof *flags);

    for (uint32_t slot = 0; slot < weighed.slots; slot++) {
        uint32_t node = laying.node_of[place[slot]];

        if (has_mark(&weighed, slot, MARK_PICKED) && !has_mark(&weighed, slot, MARK_ABSORBED) &&
            node != NONE && node != 0)
            flags[node] |= NODE_MATCH;
        place[slot] = has_mark(&weighed, slot, MARK_SAMPLED) ? node : NONE;
    }
}

bool shape_lay_out(struct shape *shape, const struct weighed *weighed, unsigned flags,
                   struct tree *tree, struct progress *progress, struct error *error)
{
    uint32_t *node_of = number_paths(shape, &tree->frames, weighed, flags, progress);
    struct laying laying = { shape, weighed, node_of, tree };
    struct side_task aside;

    if (!node_of)
        return FAIL(error, ERROR_CANCELLED, "cancelled");
    tree->count = paths_numbered(&shape->paths);
    side_task_start(&aside, make_nodes, &laying, tree->count);
    tree->self = allocate(tree->count, sizeof *tree->self);
    if (flags & LAYOUT_WITH_CPU)
        tree->cpu = allocate(tree->count, sizeof *tree->cpu);
    if (flags & LAYOUT_WITH_UNKNOWN)
        tree->unknown = allocate(tree->count, sizeof *tree->unknown);
    add_weights(shape, weighed, node_of, tree);
    side_task_wait(&aside);

    if (!progress_cancelled(progress)) {
        side_task_start(&aside, place_slots_in_tree, &laying, weighed->slots);
        tree->total = reallocate(NULL, tree->count, sizeof *tree->total);
        tree_sum_totals(tree);
        add_to_ancestors(tree, tree->cpu);
        add_to_ancestors(tree, tree->unknown);
        side_task_wait(&aside);
    }
    free(node_of);
    return progress_update(progress, weighed->slots, error);
}

/* Returns, by frame, whether its name has less than `percent` of the total. */
static bool *find_light_frames(struct shape *shape, const struct frames *frames,
                               const struct weighed *weighed, double percent)
{
    struct tree tree = { .frames = *frames }; /* borrowed */
    bool *is_light = allocate(frames_count(frames), sizeof *is_light);
    uint32_t *node_of = number_paths(shape, frames, weighed, 0, NULL);

    paths_to_tree(&shape->paths, node_of, &tree);
    add_weights(shape, weighed, node_of, &tree);
    tree_sum_totals(&tree);

    struct top top = top_of(&tree);
    for (size_t i = 0; i < top.rows.count; i++) {
        const struct top_row *row = &top.rows.items[i];
        struct frame frame = frames_get(frames, row->frame);
        is_light[row->frame] =
            row->total < percent * tree.total[0] / 100 && !frame_is_broken(&frame);
    }
    top_free(&top);
    free(node_of);
    tree.frames = (struct frames){ 0 };
    tree_free(&tree);
    return is_light;
}

void shape_fold_percent(struct shape *shape, const struct frames *frames, struct weighed *weighed,
                        double percent)
{
    bool *is_light = find_light_frames(shape, frames, weighed, percent);
    uint32_t *survivor = allocate(paths_count(&shape->paths), sizeof *survivor);

    for (uint32_t id = 1; id < paths_count(&shape->paths); id++) {
        struct path path = shape->paths.list.items[id];
        bool stays = survivor[path.parent] == path.parent && !is_light[path.frame];
        survivor[id] = stays ? id : survivor[path.parent];
    }
    for (uint32_t slot = 0; slot < weighed->slots; slot++) {
        if (survivor[shape->place[slot]] != shape->place[slot])
            set_mark(weighed, slot, MARK_ABSORBED);
        shape->place[slot] = survivor[shape->place[slot]];
    }
    free(survivor);
    free(is_light);
}
