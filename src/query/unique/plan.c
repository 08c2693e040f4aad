#include "query/unique/plan.h"

#include "model/preorder.h"
#include "query/unique/sibling.h"

/* What a mode has made of a node. */
enum verdict { KEPT = 1, HAS_KEPT_CHILD = 2, BELOW_MATCH = 4 };

/* Keeps each node whose method is new, as long as `parent_needs` is among its parent's verdicts. */
static void keep_new_methods(const struct outline *outline, uint8_t *verdicts, uint8_t parent_needs,
                             bool *is_seen)
{
    const uint32_t *parent = outline->parent, *method = outline->method;
    const uint8_t *roles = outline->roles;
    for (uint32_t node = 1, count = outline->count; node < count; node++) {
        if ((verdicts[parent[node]] & parent_needs) != parent_needs || roles[node] & ROLE_EXTRA)
            continue;
        if (roles[node] & ROLE_OWNER || !is_seen[method[node]]) {
            is_seen[method[node]] = true;
            verdicts[node] |= KEPT;
        }
        verdicts[node] |= verdicts[node] & KEPT ? parent_needs : 0;
    }
}

static void prune_if_spare(const struct outline *outline, uint8_t *verdicts, uint32_t *matches,
                           uint32_t node)
{
    bool is_match = outline->roles[node] & NODE_MATCH;
    uint32_t *kept_matches = &matches[outline->method[node]];
    if (verdicts[node] & HAS_KEPT_CHILD || (is_match && *kept_matches == 1)) {
        verdicts[outline->parent[node]] |= HAS_KEPT_CHILD;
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
            verdicts[node] = verdicts[outline->parent[node]] = KEPT;
            matches[outline->method[node]] += outline->roles[node] & NODE_MATCH;
        }
    }
    uint32_t open = 0;
    for (uint32_t node = 1; node < outline->count; node++) {
        if (!verdicts[node])
            continue;
        for (; open != outline->parent[node]; open = outline->parent[open])
            prune_if_spare(outline, verdicts, matches, open);
        open = node;
    }
    for (; open != 0; open = outline->parent[open])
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
            is_seen[outline->method[node]] = true;
            verdicts[node] |= outline->roles[node] & NODE_MATCH ? BELOW_MATCH : 0;
        }
    }
    keep_new_methods(outline, verdicts, BELOW_MATCH, is_seen);
}

/* Subtrees are compared by a 64-bit hash; among a million, two collide once in 37 million runs. */
static uint64_t *hash_subtrees(const struct outline *outline, size_t *branch_count)
{
    const uint32_t *parent = outline->parent;
    uint64_t *shape = allocate(outline->count, sizeof *shape);
    uint64_t weight_of_order = outline->is_in_call_order ? 0x9E3779B97F4A7C15U : 1;
    for (uint32_t node = outline->count; node-- > 1;) {
        uint64_t own = hash_number(shape[node] + outline->method[node] + 1);
        if (!(outline->roles[node] & ROLE_EXTRA))
            shape[parent[node]] = shape[parent[node]] * weight_of_order + own;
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
        if (!verdicts[outline->parent[node]] || outline->roles[node] & ROLE_EXTRA)
            continue;
        bool *is_leaf_seen = &is_seen[outline->method[node]];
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
    const uint32_t *parent = outline->parent;
    bool has_child = false;
    for (uint32_t node = outline->count; node-- > 1;) {
        if (roles[node] & ROLE_OWNER) {
            verdicts[node] = has_child || roles[node] & ROLE_OPENED ? verdicts[node] : 0;
            has_child = false;
        } else if (!has_child && roles[parent[node]] & ROLE_OWNER) {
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

/* For every mode that removes nodes instead of merging them. */
static void plan_removals(struct plan *plan, const struct outline *outline, const uint8_t *verdicts)
{
    uint32_t *row_of_method = allocate(outline->method_count, sizeof *row_of_method);
    uint8_t lost = NODE_LOST_CHILDREN | (outline->is_in_call_order ? NODE_HAS_MORE : 0);
    plan->row_of[0] = plan_add_row(plan, NONE, 0, outline->roles[0]);
    for (uint32_t node = 1; node < outline->count; node++) {
        uint32_t parent = outline->parent[node], above = plan->row_of[parent], row = NONE;
        uint8_t roles = outline->roles[node];
        if (verdicts[node] && !verdicts[parent])
            row = plan_add_row(plan, row_of_method[outline->method[parent]], node,
                               roles | NODE_ADOPTED);
        else if (verdicts[node] || (above != NONE && outline->roles[parent] & ROLE_OPENED))
            row = plan_add_row(plan, above, node, roles);
        else if (above != NONE)
            plan->flags[above] |= roles & ROLE_EXTRA ? NODE_HAS_MORE : lost;
        if (verdicts[node])
            row_of_method[outline->method[node]] = row;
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

uint32_t *plan_holders(const struct plan *plan, const struct tree *from)
{
    uint32_t *holder = allocate(from->count, sizeof *holder);
    for (uint32_t node = 1; node < from->count; node++)
        holder[node] = plan->row_of[node] != NONE ? plan->row_of[node] : holder[from->parent[node]];
    return holder;
}

void plan_move_times(const struct plan *plan, const struct tree *from, struct tree *to)
{
    /* Counted two places on, so that after filling each entry is its row's start. */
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
