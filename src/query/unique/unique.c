#include "query/unique/unique.h"

#include "model/preorder.h"
#include "os/thread.h"

static uint32_t plan_add_row(struct plan *plan, uint32_t parent, uint32_t node, uint8_t flags)
{
    plan->parent[plan->count] = parent;
    plan->node[plan->count] = node;
    plan->flags[plan->count] = flags;
    return plan->count++;
}

/* These two are not for ROOT. One more than NONE is 0, so ROOT is above the roots of a forest. */
static inline uint32_t parent_of(const struct outline *outline, uint32_t node)
{
    return outline->parent[node - outline->lacks_root] + outline->lacks_root;
}

static inline uint32_t method_of(const struct outline *outline, uint32_t node)
{
    return outline->method[node - outline->lacks_root];
}

/* The mode `sibling` comes first. It merges nodes, where the other modes remove them. */

enum { ROWS_PER_CHECK = 1 << 12 };

/* Nodes that will share a row, chained through `row_of` until they have it. */
struct group {
    uint32_t first, parent_row;
};

struct merger {
    const struct outline *outline;
    const struct progress *progress;
    struct plan plan; /* a copy, for the sake of its own count */
    const uint32_t *size; /* by node, without the node itself */
    struct latest_child {
        uint32_t parent_row, node;
    } * latest; /* by method; node 0 until there is one */
    ARRAY(struct group) waiting;
};

static void group_children(struct merger *merger, uint32_t node, uint32_t row)
{
    const struct outline *outline = merger->outline;
    struct plan *plan = &merger->plan;
    uint32_t last = node + merger->size[node];
    for (uint32_t child = node + 1; child <= last; child += merger->size[child] + 1) {
        struct latest_child *latest = &merger->latest[method_of(outline, child)];
        if (outline->roles[child] & ROLE_EXTRA && !(plan->flags[row] & ROLE_OPENED)) {
            plan->flags[row] |= NODE_HAS_MORE;
            continue;
        }
        if (latest->node != 0 && latest->parent_row == row && !(outline->roles[child] & ROLE_OWNER))
            plan->row_of[latest->node] = child;
        else
            ARRAY_PUSH(merger->waiting, (struct group){ child, row });
        *latest = (struct latest_child){ row, child };
    }
}

static void merge_group(struct merger *merger, struct group group)
{
    struct plan *plan = &merger->plan;
    uint32_t row = plan_add_row(plan, group.parent_row, group.first, 0);
    uint8_t roles = 0;
    for (uint32_t node = group.first; node != NONE; node = plan->row_of[node]) {
        roles |= merger->outline->roles[node];
        __builtin_prefetch(&merger->size[node]);
        __builtin_prefetch(&merger->outline->method[node - !!node]);
    }
    plan->flags[row] = roles;

    size_t first = merger->waiting.count;
    for (uint32_t node = group.first, next; node != NONE; node = next) {
        next = plan->row_of[node];
        plan->row_of[node] = row;
        group_children(merger, node, row);
    }
    /* The stack must give them back in call order. */
    for (size_t last = merger->waiting.count; first + 1 < last; first++, last--) {
        struct group swapped = merger->waiting.items[first];
        merger->waiting.items[first] = merger->waiting.items[last - 1];
        merger->waiting.items[last - 1] = swapped;
    }
}

static void merge_waiting(void *context)
{
    /* Each core works on a copy, so that the two never write near each other. */
    struct merger own = *(struct merger *)context;
    while (own.waiting.count > 0 &&
           (own.plan.count % ROWS_PER_CHECK != 0 || !progress_cancelled(own.progress)))
        merge_group(&own, own.waiting.items[--own.waiting.count]);
    ARRAY_FREE(own.waiting);
    free(own.latest);
    ((struct merger *)context)->plan.count = own.plan.count;
}

static uint32_t nodes_in(const struct merger *merger, struct group group)
{
    uint32_t count = 0;
    for (uint32_t node = group.first; node != NONE; node = merger->plan.row_of[node])
        count += merger->size[node] + 1;
    return count;
}

/* Takes away the last groups, with about half of the nodes. Their rows end the plan's arrays. */
static struct merger split_off(struct merger *early)
{
    struct merger late = { early->outline, early->progress, early->plan, early->size,
                           .latest = allocate(early->outline->method_count, sizeof *late.latest) };
    uint32_t half = early->outline->count / 2;
    late.plan.count = early->outline->count;
    while (late.waiting.count + 1 < early->waiting.count && late.plan.count > half + half / 8) {
        struct group group = early->waiting.items[late.waiting.count];
        late.plan.count -= nodes_in(early, group);
        ARRAY_PUSH(late.waiting, group);
    }
    early->waiting.count -= late.waiting.count;
    for (size_t i = 0; i < early->waiting.count; i++)
        early->waiting.items[i] = early->waiting.items[i + late.waiting.count];
    return late;
}

static void renumber(uint32_t *rows, uint32_t count, uint32_t from, uint32_t by)
{
    for (uint32_t i = 0; i < count; i++)
        rows[i] -= rows[i] >= from && rows[i] != NONE ? by : 0;
}

/* Appends the rows [from, to), which lie further on in the same arrays. */
static void close_gap(struct plan *plan, uint32_t node_count, uint32_t from, uint32_t to)
{
    uint32_t count = to - from, gap = from - plan->count;
    renumber(plan->parent + from, count, from, gap);
    renumber(plan->row_of, node_count, from, gap);
    memmove(plan->parent + plan->count, plan->parent + from, count * sizeof *plan->parent);
    memmove(plan->node + plan->count, plan->node + from, count * sizeof *plan->node);
    memmove(plan->flags + plan->count, plan->flags + from, count * sizeof *plan->flags);
    plan->count += count;
}

static uint32_t *count_descendants(const struct outline *outline)
{
    uint32_t *below = allocate(outline->count, sizeof *below);
    for (uint32_t node = outline->count; node-- > 1;)
        below[parent_of(outline, node)] += below[node] + 1;
    return below;
}

/* Fills a plan that has no rows yet, and room for as many as the outline has nodes. */
static void plan_merges(struct plan *plan, const struct outline *outline,
                        const struct progress *progress)
{
    uint32_t *size = count_descendants(outline);
    struct merger early = { outline, progress, *plan, size,
                            .latest = allocate(outline->method_count, sizeof *early.latest) };
    memset(plan->row_of, 0xFF, outline->count * sizeof *plan->row_of);
    merge_group(&early, (struct group){ 0, NONE });

    struct merger late = split_off(&early);
    uint32_t late_start = late.plan.count;
    struct side_task aside;
    side_task_start(&aside, merge_waiting, &late, outline->count - late_start);
    merge_waiting(&early);
    side_task_wait(&aside);
    free(size);
    plan->count = early.plan.count;
    close_gap(plan, outline->count, late_start, late.plan.count);
}

/* What a mode has made of a node. */
enum verdict { KEPT = 1, HAS_KEPT_CHILD = 2, BELOW_MATCH = 4 };

/* Keeps each node whose method is new, as long as `parent_needs` is among its parent's verdicts. */
static void keep_new_methods(const struct outline *outline, uint8_t *verdicts, uint8_t parent_needs,
                             bool *is_seen)
{
    const struct outline own = *outline; /* no verdict that is written can change this copy */
    const uint8_t *roles = outline->roles;
    for (uint32_t node = 1, count = outline->count; node < count; node++) {
        if ((verdicts[parent_of(&own, node)] & parent_needs) != parent_needs ||
            roles[node] & ROLE_EXTRA)
            continue;
        if (roles[node] & ROLE_OWNER || !is_seen[method_of(&own, node)]) {
            is_seen[method_of(&own, node)] = true;
            verdicts[node] |= KEPT;
        }
        verdicts[node] |= verdicts[node] & KEPT ? parent_needs : 0;
    }
}

static void prune_if_spare(const struct outline *outline, uint8_t *verdicts, uint32_t *matches,
                           uint32_t node)
{
    bool is_match = outline->roles[node] & NODE_MATCH;
    uint32_t *kept_matches = &matches[method_of(outline, node)];
    if (verdicts[node] & HAS_KEPT_CHILD || (is_match && *kept_matches == 1)) {
        verdicts[parent_of(outline, node)] |= HAS_KEPT_CHILD;
    } else {
        verdicts[node] = 0;
        *kept_matches -= is_match;
    }
}

/*
 * Keeps the way to each target. Then, children first, a node without children goes, unless it is
 * the last match of its method: a match that is needed as a parent anyway is preferred.
 */
static void keep_targets(const struct outline *outline, uint8_t *verdicts)
{
    uint32_t *matches = allocate(outline->method_count, sizeof *matches);
    for (uint32_t node = outline->count; node-- > 1;) {
        if (verdicts[node] || outline->roles[node] & ROLE_TARGET) {
            verdicts[node] = verdicts[parent_of(outline, node)] = KEPT;
            matches[method_of(outline, node)] += outline->roles[node] & NODE_MATCH;
        }
    }
    uint32_t open = 0;
    for (uint32_t node = 1; node < outline->count; node++) {
        if (!verdicts[node])
            continue;
        for (; open != parent_of(outline, node); open = parent_of(outline, open))
            prune_if_spare(outline, verdicts, matches, open);
        open = node;
    }
    for (; open != 0; open = parent_of(outline, open))
        prune_if_spare(outline, verdicts, matches, open);
    free(matches);
}

static void keep_first(const struct outline *outline, uint8_t *verdicts, bool *is_seen)
{
    if (!outline->has_targets) {
        keep_new_methods(outline, verdicts, KEPT, is_seen);
        return;
    }
    keep_targets(outline, verdicts);
    if (!outline->keeps_callees)
        return;
    for (uint32_t node = 1; node < outline->count; node++) {
        if (verdicts[node] & KEPT) {
            is_seen[method_of(outline, node)] = true;
            verdicts[node] |= outline->roles[node] & NODE_MATCH ? BELOW_MATCH : 0;
        }
    }
    keep_new_methods(outline, verdicts, BELOW_MATCH, is_seen);
}

/* Subtrees are compared by a 64-bit hash; among a million, two collide once in 37 million runs. */
static uint64_t *hash_subtrees(const struct outline *outline, size_t *branch_count)
{
    uint64_t *shape = allocate(outline->count, sizeof *shape);
    uint64_t weight_of_order = outline->is_in_call_order ? 0x9E3779B97F4A7C15U : 1;
    for (uint32_t node = outline->count; node-- > 1;) {
        uint64_t own = hash_number(shape[node] + method_of(outline, node) + 1);
        if (!(outline->roles[node] & ROLE_EXTRA))
            shape[parent_of(outline, node)] =
                shape[parent_of(outline, node)] * weight_of_order + own;
        *branch_count += shape[node] != 0;
        shape[node] = shape[node] != 0 ? own : 0;
    }
    return shape;
}

/* Adds a hash, which is never 0, to a set that has room. False if it was there. */
static bool add_shape(uint64_t *slots, size_t slot_count, uint64_t shape)
{
    size_t at = (size_t)((shape >> 32) * slot_count >> 32);
    while (slots[at] != 0 && slots[at] != shape)
        at = at + 1 < slot_count ? at + 1 : 0;
    bool is_new = slots[at] == 0;
    slots[at] = shape;
    return is_new;
}

/* A leaf has the shape 0, and goes by its method. The set is our own so that it can prefetch. */
static void keep_new_subtrees(const struct outline *outline, uint8_t *verdicts, bool *is_seen)
{
    enum { LOOK_AHEAD = 24 };
    size_t branch_count = 0;
    uint64_t *shape = hash_subtrees(outline, &branch_count);
    size_t slot_count = branch_count + branch_count / 4 + 1;
    uint64_t *slots = allocate(slot_count, sizeof *slots);
    for (uint32_t node = 1; node < outline->count; node++) {
        if (outline->count - node > LOOK_AHEAD)
            __builtin_prefetch(&slots[(shape[node + LOOK_AHEAD] >> 32) * slot_count >> 32]);
        if (!verdicts[parent_of(outline, node)] || outline->roles[node] & ROLE_EXTRA)
            continue;
        bool *is_leaf_seen = &is_seen[method_of(outline, node)];
        if (outline->roles[node] & ROLE_OWNER ||
            (shape[node] ? add_shape(slots, slot_count, shape[node]) : !*is_leaf_seen))
            verdicts[node] = KEPT;
        *is_leaf_seen |= shape[node] == 0;
    }
    free(slots);
    free(shape);
}

/* A call trace does not show a thread that has nothing left. */
static void drop_empty_threads(const struct outline *outline, uint8_t *verdicts)
{
    const uint8_t *roles = outline->roles;
    bool has_child = false;
    for (uint32_t node = outline->count; node-- > 1;) {
        if (roles[node] & ROLE_OWNER) {
            verdicts[node] = has_child || roles[node] & ROLE_OPENED ? verdicts[node] : 0;
            has_child = false;
        } else if (!has_child && roles[parent_of(outline, node)] & ROLE_OWNER) {
            has_child = verdicts[node];
        }
    }
}

static uint8_t *judge(const struct outline *outline, enum uniqueness mode)
{
    uint8_t *verdicts = allocate(outline->count, 1);
    bool *is_seen = allocate(outline->method_count, sizeof *is_seen);
    verdicts[0] = KEPT;
    if (mode == UNIQUE_FIRST)
        keep_first(outline, verdicts, is_seen);
    else if (mode == UNIQUE_SUBTREE)
        keep_new_subtrees(outline, verdicts, is_seen);
    else
        keep_new_methods(outline, verdicts, 0, is_seen);
    if (outline->is_in_call_order)
        drop_empty_threads(outline, verdicts);
    free(is_seen);
    return verdicts;
}

/* Fills the plan for any mode that removes nodes instead of merging them. */
static void plan_removals(struct plan *plan, const struct outline *outline, const uint8_t *verdicts)
{
    uint32_t *row_of_method = allocate(outline->method_count, sizeof *row_of_method);
    uint8_t lost = NODE_LOST_CHILDREN | (outline->is_in_call_order ? NODE_HAS_MORE : 0);
    plan->row_of[0] = plan_add_row(plan, NONE, 0, outline->roles[0]);
    for (uint32_t node = 1; node < outline->count; node++) {
        uint32_t parent = parent_of(outline, node), above = plan->row_of[parent], row = NONE;
        uint8_t roles = outline->roles[node];
        if (verdicts[node] && !verdicts[parent])
            row = plan_add_row(plan, row_of_method[method_of(outline, parent)], node,
                               roles | NODE_ADOPTED);
        else if (verdicts[node] || (above != NONE && outline->roles[parent] & ROLE_OPENED))
            row = plan_add_row(plan, above, node, roles);
        else if (above != NONE)
            plan->flags[above] |= roles & ROLE_EXTRA ? NODE_HAS_MORE : lost;
        if (verdicts[node])
            row_of_method[method_of(outline, node)] = row;
        plan->row_of[node] = row;
    }
    free(row_of_method);
}

struct plan plan_make(const struct outline *outline, enum uniqueness mode,
                      const struct progress *progress)
{
    /* Room for every node costs nothing but addresses until it is written to. */
    struct plan plan = {
        .parent = reallocate(NULL, outline->count, sizeof *plan.parent),
        .node = reallocate(NULL, outline->count, sizeof *plan.node),
        .flags = reallocate(NULL, outline->count, sizeof *plan.flags),
        .row_of = reallocate(NULL, outline->count, sizeof *plan.row_of),
    };
    uint8_t *verdicts = mode == UNIQUE_SIBLING ? NULL : judge(outline, mode);
    if (!verdicts)
        plan_merges(&plan, outline, progress);
    else if (!progress_cancelled(progress))
        plan_removals(&plan, outline, verdicts);
    free(verdicts);
    for (uint32_t row = 0; row < plan.count; row++)
        plan.flags[row] &= ROLE_NODE_FLAGS;
    return plan;
}

void plan_sort(struct plan *plan, uint32_t node_count, const uint32_t *sequence)
{
    uint32_t *place = preorder_places(plan->parent, plan->count, sequence);
    plan->parent = preorder_move_parents(plan->parent, place, plan->count);
    plan->node = preorder_move(plan->node, sizeof *plan->node, place, plan->count);
    plan->flags = preorder_move(plan->flags, sizeof *plan->flags, place, plan->count);
    for (uint32_t node = 0; node < node_count; node++)
        if (plan->row_of[node] != NONE)
            plan->row_of[node] = place[plan->row_of[node]];
    free(place);
}

/* Returns each node's row, or that of its nearest kept ancestor, for the caller to free. */
static uint32_t *plan_holders(const struct plan *plan, const struct tree *from)
{
    uint32_t *holder = reallocate(NULL, from->count, sizeof *holder);
    for (uint32_t node = 0; node < from->count; node++)
        holder[node] = plan->row_of[node] != NONE ? plan->row_of[node] : holder[from->parent[node]];
    return holder;
}

void plan_move_times(const struct plan *plan, const struct tree *from, struct tree *to)
{
    /*
     * Each node is counted two entries further on, so that after filling its own entry is its
     * start.
     */
    uint32_t *first = allocate((size_t)plan->count + 2, sizeof *first);
    uint32_t *holder = plan_holders(plan, from);
    for (uint32_t node = 0; node < from->count; node++)
        first[holder[node] + 2] += from->first_time[node + 1] - from->first_time[node];
    for (uint32_t row = 0; row < plan->count; row++)
        first[row + 2] += first[row + 1];

    to->times = reallocate(NULL, from->first_time[from->count], sizeof *to->times);
    for (uint32_t node = 0; node < from->count; node++) {
        uint32_t start = from->first_time[node], count = from->first_time[node + 1] - start;
        if (count == 0)
            continue;
        uint32_t *next = &first[holder[node] + 1];
        memcpy(to->times + *next, from->times + start, count * sizeof *to->times);
        *next += count;
    }
    to->first_time = first;
    free(holder);
}

void plan_free(struct plan *plan)
{
    free(plan->parent);
    free(plan->node);
    free(plan->flags);
    free(plan->row_of);
}

/* The next functions apply a plan to a sampled tree. */

/* The target of each method is its first match, which is on the heaviest path to it. */
static uint8_t *roles_of(const struct tree *tree, bool *has_targets)
{
    uint8_t *roles = allocate(tree->count, 1);
    bool *has_target = allocate(frames_count(&tree->frames), sizeof *has_target);
    bool *is_owner = allocate(frames_count(&tree->frames), sizeof *is_owner);
    for (uint32_t frame = 0; frame < frames_count(&tree->frames); frame++)
        is_owner[frame] = frame_kind_is_owner(frames_kind(&tree->frames, frame));
    for (uint32_t node = 0; node < tree->count; node++) {
        roles[node] = tree->flags[node] & ROLE_NODE_FLAGS;
        if (node == 0 || is_owner[tree->frame[node]]) {
            roles[node] |= ROLE_OWNER;
        } else if (roles[node] & NODE_MATCH && !has_target[tree->frame[node]]) {
            roles[node] |= ROLE_TARGET;
            *has_targets = has_target[tree->frame[node]] = true;
        }
    }
    free(is_owner);
    free(has_target);
    return roles;
}

struct ranked_row {
    double total;
    uint32_t row;
};

static int compare_heaviest_first(const void *a, const void *b)
{
    const struct ranked_row *x = a, *y = b;
    return x->total != y->total ? COMPARE(y->total, x->total) : COMPARE(x->row, y->row);
}

/* In a sampled tree each row stands for one node. NULL stays NULL. */
static double *weights_by_row(const struct plan *plan, const double *weights)
{
    double *kept = weights ? reallocate(NULL, plan->count, sizeof *kept) : NULL;
    for (uint32_t row = 0; kept && row < plan->count; row++)
        kept[row] = weights[plan->node[row]];
    return kept;
}

static void sort_by_total(struct plan *plan, const struct tree *tree)
{
    struct ranked_row *ranked = allocate(plan->count, sizeof *ranked);
    for (uint32_t row = 0; row < plan->count; row++)
        ranked[row] = (struct ranked_row){ tree->total[plan->node[row]], row };
    sort_items(ranked, plan->count, sizeof *ranked, compare_heaviest_first);

    uint32_t *sequence = allocate(plan->count, sizeof *sequence);
    for (uint32_t i = 0; i < plan->count; i++)
        sequence[i] = ranked[i].row;
    plan_sort(plan, tree->count, sequence);
    free(sequence);
    free(ranked);
}

struct thinning {
    const struct plan *plan;
    const struct tree *from;
    struct tree kept;
};

/* This runs beside the rest of follow_plan(), which writes other arrays. */
static void keep_weights(void *context)
{
    struct thinning *thinning = context;
    const struct plan *plan = thinning->plan;
    const struct tree *from = thinning->from;
    struct tree *kept = &thinning->kept;

    kept->self = weights_by_row(plan, from->self);
    kept->total = weights_by_row(plan, from->total);
    kept->cpu = weights_by_row(plan, from->cpu);
    kept->unknown = weights_by_row(plan, from->unknown);
    kept->frame = reallocate(NULL, plan->count, sizeof *kept->frame);
    for (uint32_t row = 0; row < plan->count; row++)
        kept->frame[row] = from->frame[plan->node[row]];
    if (from->merged || plan->count < from->count)
        kept->merged = reallocate(NULL, plan->count, sizeof *kept->merged);
    for (uint32_t row = 0; kept->merged && row < plan->count; row++)
        kept->merged[row] = from->merged ? from->merged[plan->node[row]] : 1;
}

static void move_nodes(struct node_list nodes, const struct plan *plan, const struct tree *tree)
{
    uint32_t *holder = nodes.count > 0 ? plan_holders(plan, tree) : NULL;
    for (size_t i = 0; i < nodes.count; i++)
        if (nodes.items[i] != NONE)
            nodes.items[i] = holder[nodes.items[i]];
    free(holder);
}

static void follow_plan(struct tree *tree, struct plan *plan, struct node_list nodes)
{
    struct thinning thinning = { plan, tree,
                                 .kept = {
                                     .frames = tree->frames,
                                     .count = plan->count,
                                     .parent = reallocate(plan->parent, plan->count,
                                                          sizeof *plan->parent),
                                     .flags =
                                         reallocate(plan->flags, plan->count, sizeof *plan->flags),
                                     .end = reallocate(NULL, plan->count, sizeof *tree->end),
                                     .ranks_only_code = tree->ranks_only_code,
                                 } };
    struct side_task aside;

    plan->parent = NULL;
    plan->flags = NULL;
    tree->frames = (struct frames){ 0 };
    side_task_start(&aside, keep_weights, &thinning, plan->count);
    tree_link(&thinning.kept);
    move_nodes(nodes, plan, tree);
    side_task_wait(&aside);
    tree_free(tree);
    *tree = thinning.kept;
}

bool unique_apply(struct tree *tree, enum uniqueness mode, struct node_list nodes,
                  struct progress *progress, struct error *error)
{
    /* In a sampled tree no two siblings share a name. */
    if (mode == UNIQUE_OFF || mode == UNIQUE_SIBLING)
        return true;
    struct outline outline = {
        .count = tree->count,
        .method_count = frames_count(&tree->frames),
        .parent = tree->parent,
        .method = tree->frame,
        .keeps_callees = true,
    };
    uint8_t *roles = roles_of(tree, &outline.has_targets);
    outline.roles = roles;
    struct plan plan = plan_make(&outline, mode, progress);
    free(roles);

    bool ok = progress_update(progress, 0, error);
    if (ok && mode == UNIQUE_ADOPT)
        sort_by_total(&plan, tree);
    if (ok)
        follow_plan(tree, &plan, nodes);
    plan_free(&plan);
    return ok;
}
