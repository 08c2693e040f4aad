#include "query/unique/unique.h"

#include "query/unique/plan.h"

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

/* NULL stays NULL. */
static double *sum_by_row(const struct plan *plan, const double *weights, uint32_t node_count)
{
    double *sums = weights ? allocate(plan->count, sizeof *sums) : NULL;
    for (uint32_t node = 0; sums && node < node_count; node++)
        if (plan->row_of[node] != NONE)
            sums[plan->row_of[node]] += weights[node];
    return sums;
}

static void sort_by_total(struct plan *plan, const struct tree *tree)
{
    double *totals = sum_by_row(plan, tree->total, tree->count);
    struct ranked_row *ranked = allocate(plan->count, sizeof *ranked);
    for (uint32_t row = 0; row < plan->count; row++)
        ranked[row] = (struct ranked_row){ totals[row], row };
    sort_items(ranked, plan->count, sizeof *ranked, compare_heaviest_first);

    uint32_t *sequence = allocate(plan->count, sizeof *sequence);
    for (uint32_t i = 0; i < plan->count; i++)
        sequence[i] = ranked[i].row;
    plan_sort(plan, tree->count, sequence);
    free(sequence);
    free(ranked);
    free(totals);
}

static void follow_plan(struct tree *tree, struct plan *plan)
{
    struct tree kept = {
        .frames = tree->frames,
        .count = plan->count,
        .parent = reallocate(plan->parent, plan->count, sizeof *kept.parent),
        .flags = reallocate(plan->flags, plan->count, sizeof *kept.flags),
        .end = allocate(plan->count, sizeof *kept.end),
        .frame = allocate(plan->count, sizeof *kept.frame),
        .self = sum_by_row(plan, tree->self, tree->count),
        .total = sum_by_row(plan, tree->total, tree->count),
        .cpu = sum_by_row(plan, tree->cpu, tree->count),
        .unknown = sum_by_row(plan, tree->unknown, tree->count),
        .ranks_only_code = tree->ranks_only_code,
    };
    plan->parent = NULL;
    plan->flags = NULL;
    tree->frames = (struct frames){ 0 };
    for (uint32_t row = 0; row < plan->count; row++)
        kept.frame[row] = tree->frame[plan->node[row]];
    if (tree->merged || plan->count < tree->count) {
        kept.merged = allocate(plan->count, sizeof *kept.merged);
        for (uint32_t node = 0; node < tree->count; node++)
            if (plan->row_of[node] != NONE)
                kept.merged[plan->row_of[node]] += tree->merged ? tree->merged[node] : 1;
    }
    tree_link(&kept);
    tree_free(tree);
    *tree = kept;
}

static void move_nodes(struct node_list nodes, const struct plan *plan, const struct tree *tree)
{
    uint32_t *holder = plan_holders(plan, tree);
    for (size_t i = 0; i < nodes.count; i++)
        if (nodes.items[i] != NONE)
            nodes.items[i] = holder[nodes.items[i]];
    free(holder);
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
    if (ok && nodes.count > 0)
        move_nodes(nodes, &plan, tree);
    if (ok)
        follow_plan(tree, &plan);
    plan_free(&plan);
    return ok;
}
