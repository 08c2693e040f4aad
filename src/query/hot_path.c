#include "query/hot_path.h"

#include "query/tidy.h"

#define LEAST_SHARE 0.05

/* Threads that are stuck throughout differ by a few samples, which must not decide between them. */
#define NEARLY 0.95

/* A process is idle below this share of one thread, unless one path took long enough to notice. */
#define IDLE_SHARE 0.05
#define NOTICEABLE_MS 100.0

/* One way for the path to go on: the nodes of one frame, in all threads. */
struct branch {
    uint32_t frame;
    uint32_t size; /* of all their subtrees */
    double weight;
};

struct search {
    const struct tree *tree;
    bool *is_own; /* by frame: named code of the user's. NULL unless the tree is thread time */
    double *weights; /* by node; NULL for the tree's totals */
    double least; /* a lighter branch ends the path */

    ARRAY(uint32_t) nodes; /* where the path has got to */
    ARRAY(uint32_t) candidates; /* where it may go next */
    ARRAY(struct branch) branches; /* those, by frame */
    ARRAY(struct hot_step) steps; /* with a frame in place of each node */
};

static double weight_of(const struct search *search, uint32_t node)
{
    return search->weights ? search->weights[node] : search->tree->total[node];
}

static bool is_kind(const struct tree *tree, uint32_t node, enum frame_kind kind)
{
    return frames_kind(&tree->frames, tree->frame[node]) == kind;
}

static bool *find_own_frames(const struct frames *frames)
{
    struct tidy_rules *rules = tidy_rules_new();
    bool *is_own = allocate(frames_count(frames), sizeof *is_own);

    for (uint32_t id = 0; id < frames_count(frames); id++) {
        struct frame frame = frames_get(frames, id);
        is_own[id] = frame.kind == FRAME_CODE && !(tidy_traits(rules, &frame) & TRAIT_FRAMEWORK);
    }
    tidy_rules_free(rules);
    return is_own;
}

/*
 * The kernel's thread time is mostly the waits of a whole machine, which cannot be told from idling
 * without names. So the path goes by time on the CPU, and by the waits of the user's own code.
 */
static double *weigh_kernel_time(const struct tree *tree, const bool *is_own)
{
    double *weights = allocate(tree->count, sizeof *weights);
    bool *in_own = allocate(tree->count, sizeof *in_own);

    for (uint32_t node = 1; node < tree->count; node++)
        in_own[node] = in_own[tree->parent[node]] || is_own[tree->frame[node]];
    /* Until its turn comes, each entry gathers the waits of its node's callees. */
    for (uint32_t node = tree->count; node-- > 0;) {
        double waits = in_own[node] ? tree->total[node] - tree->cpu[node] : weights[node];
        if (node > 0)
            weights[tree->parent[node]] += waits;
        weights[node] = waits + tree->cpu[node];
    }
    free(in_own);
    return weights;
}

/* What a step looks for below the path's nodes. It always looks through threads. */
enum target {
    TARGET_CALLEE,
    TARGET_OWN_CODE, /* through any framework */
    TARGET_LEAF, /* framework with self weight, outside further code of the user's */
};

static void find_candidates(struct search *search, enum target target)
{
    const struct tree *tree = search->tree;

    search->candidates.count = 0;
    for (size_t i = 0; i < search->nodes.count; i++) {
        uint32_t caller = search->nodes.items[i];
        for (uint32_t node = caller + 1; node < tree->end[caller];) {
            bool is_thread = is_kind(tree, node, FRAME_THREAD);
            bool stops =
                !is_thread && (target == TARGET_CALLEE || search->is_own[tree->frame[node]]);

            if (target == TARGET_LEAF ? !stops && !is_thread && tree_self(tree, node) > 0 : stops)
                ARRAY_PUSH(search->candidates, node);
            node = stops ? tree->end[node] : node + 1;
        }
    }
}

/* Groups the candidates by frame, and returns the weight of all. */
static double list_branches(struct search *search, enum target target)
{
    const struct tree *tree = search->tree;
    struct map by_frame = { 0 };
    double all = 0;

    search->branches.count = 0;
    for (size_t i = 0; i < search->candidates.count; i++) {
        uint32_t node = search->candidates.items[i];
        uint32_t at =
            map_get_or_put(&by_frame, tree->frame[node], (uint32_t)search->branches.count);
        double weight = target == TARGET_LEAF ? MIN(tree_self(tree, node), weight_of(search, node))
                                              : weight_of(search, node);

        if (at == search->branches.count)
            ARRAY_PUSH(search->branches, (struct branch){ .frame = tree->frame[node] });
        search->branches.items[at].size += tree->end[node] - node;
        search->branches.items[at].weight += weight;
        all += weight;
    }
    map_free(&by_frame);
    return all;
}

/* In thread time, the branch with the fewest frames is the plainest of nearly equal ones. */
static struct branch hottest_branch(const struct search *search)
{
    const struct branch *branches = search->branches.items;
    struct branch chosen = branches[0];

    for (size_t i = 1; i < search->branches.count; i++)
        if (branches[i].weight > chosen.weight)
            chosen = branches[i];

    double nearly = NEARLY * chosen.weight;
    bool is_parting = search->is_own && (search->nodes.count > 1 || search->steps.count == 0);
    for (size_t i = 0; is_parting && i < search->branches.count; i++)
        if (branches[i].weight >= nearly && branches[i].size < chosen.size)
            chosen = branches[i];
    return chosen;
}

static void enter_branch(struct search *search, uint32_t frame, enum target target)
{
    const struct tree *tree = search->tree;
    double total = 0;

    search->nodes.count = 0;
    for (size_t i = 0; i < search->candidates.count; i++) {
        uint32_t node = search->candidates.items[i];
        if (tree->frame[node] == frame) {
            ARRAY_PUSH(search->nodes, node);
            total += target == TARGET_LEAF ? tree_self(tree, node) : tree->total[node];
        }
    }
    ARRAY_PUSH(search->steps, (struct hot_step){ frame, total });
}

/* Follows the hottest branch, unless it is light or the weight that no branch has is greater. */
static bool step(struct search *search, enum target target)
{
    double rest = 0;

    find_candidates(search, target);
    if (search->candidates.count == 0)
        return false;
    for (size_t i = 0; i < search->nodes.count; i++)
        rest += weight_of(search, search->nodes.items[i]);

    double all = list_branches(search, target);
    struct branch branch = hottest_branch(search);
    bool is_first = target == TARGET_CALLEE && search->nodes.items[0] == 0;
    rest -= target == TARGET_LEAF ? branch.weight : all;
    if (!is_first && (branch.weight < search->least || branch.weight < rest))
        return false;
    enter_branch(search, branch.frame, target);
    return true;
}

/*
 * A runtime reaches the same code by many ways, as it inlines more and resumes tasks from other
 * places. So in thread time the path first tries to go straight to the user's next frame, or from
 * there to the one frame in which most of its time ends.
 */
static void follow(struct search *search)
{
    for (;;) {
        uint32_t frame = search->tree->frame[search->nodes.items[0]];
        bool is_in_own = search->is_own && search->is_own[frame];
        bool may_skip = is_in_own || (search->is_own && search->steps.count == 0);

        if (may_skip && step(search, TARGET_OWN_CODE))
            continue;
        if ((is_in_own && step(search, TARGET_LEAF)) || !step(search, TARGET_CALLEE))
            return;
    }
}

static uint32_t heaviest_node(const struct search *search)
{
    uint32_t heaviest = search->nodes.items[0];

    for (size_t i = 1; i < search->nodes.count; i++)
        if (weight_of(search, search->nodes.items[i]) > weight_of(search, heaviest))
            heaviest = search->nodes.items[i];
    return heaviest;
}

/* The nodes are in pre-order, so those of one thread follow each other. */
static size_t count_threads(const struct search *search)
{
    const struct tree *tree = search->tree;
    size_t count = 0;

    for (size_t i = 0, thread_end = 0; i < search->nodes.count; i++) {
        uint32_t node = search->nodes.items[i];
        if (node < thread_end)
            continue;
        while (node != 0 && !is_kind(tree, node, FRAME_THREAD))
            node = tree->parent[node];
        thread_end = tree->end[node];
        count++;
    }
    return count;
}

/* Lists the ancestors of `end` that are steps, or that all of the path's last nodes share. */
static struct hot_path path_to(struct search *search, uint32_t from, uint32_t end)
{
    const struct tree *tree = search->tree;
    struct hot_path path = { .thread_count = count_threads(search) };
    uint32_t first = search->nodes.items[0], last = ARRAY_LAST(search->nodes);

    for (uint32_t node = end; node != from; node = tree->parent[node]) {
        if (search->steps.count > 0 && ARRAY_LAST(search->steps).node == tree->frame[node])
            ARRAY_PUSH(path.steps,
                       (struct hot_step){ node, search->steps.items[--search->steps.count].total });
        else if (search->nodes.count == 1 || (node <= first && last < tree->end[node]))
            ARRAY_PUSH(path.steps, (struct hot_step){ node, tree->total[node] });
    }
    for (size_t i = 0, j = path.steps.count; i + 1 < j; i++, j--) {
        struct hot_step inner = path.steps.items[i];
        path.steps.items[i] = path.steps.items[j - 1];
        path.steps.items[j - 1] = inner;
    }
    for (size_t i = 0; search->is_own && i < path.steps.count; i++)
        if (search->is_own[tree->frame[path.steps.items[i].node]])
            path.own_end = i + 1;
    return path;
}

static bool has_first_child(const struct tree *tree, uint32_t node, enum frame_kind kind)
{
    return tree_has_children(tree, node) && is_kind(tree, node + 1, kind);
}

struct hot_path hot_path_of(const struct tree *tree, uint32_t from)
{
    /* Processes and threads are in order already: by weight, or by the kernel's time on the CPU. */
    uint32_t start = from == 0 && has_first_child(tree, 0, FRAME_PROCESS) ? 1 : from;
    struct search search = { .tree = tree,
                             .is_own = tree->cpu ? find_own_frames(&tree->frames) : NULL };

    if (tree->cpu && !tree->unknown && tree->cpu[start] > 0)
        search.weights = weigh_kernel_time(tree, search.is_own);
    search.least = LEAST_SHARE * weight_of(&search, search.weights ? start : from);
    ARRAY_PUSH(search.nodes, start);
    follow(&search);

    uint32_t end = heaviest_node(&search);
    struct hot_path path =
        path_to(&search, from, end + (end == start && has_first_child(tree, end, FRAME_THREAD)));
    ARRAY_FREE(search.nodes);
    ARRAY_FREE(search.candidates);
    ARRAY_FREE(search.branches);
    ARRAY_FREE(search.steps);
    free(search.weights);
    free(search.is_own);
    return path;
}

void hot_path_free(struct hot_path *path)
{
    ARRAY_FREE(path->steps);
}

uint32_t hot_path_end(const struct tree *tree, uint32_t from)
{
    struct hot_path path = hot_path_of(tree, from);
    uint32_t end = path.steps.count > 0 ? ARRAY_LAST(path.steps).node : from;

    hot_path_free(&path);
    return end;
}

bool result_looks_idle(const struct result *result, double span_ms)
{
    if (!(result->idle_hidden > 0) || result->is_filtered)
        return false;
    if (result->source_total == 0)
        return true;
    if (!result->tree.cpu || result->source_total >= IDLE_SHARE * span_ms)
        return false;

    struct hot_path path = hot_path_of(&result->tree, 0);
    bool is_idle = path.steps.count == 0 || ARRAY_LAST(path.steps).total < NOTICEABLE_MS;
    hot_path_free(&path);
    return is_idle;
}
