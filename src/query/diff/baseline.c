#include "query/diff/baseline.h"

#include "pattern/patterns.h"

#include <ctype.h>
#include <math.h>

enum { BEFORE, AFTER };

/* A path ends where the change spreads out into parts smaller than this share of it. */
#define LEAST_SHARE 0.2

static void carry_times(struct tree *joined, const struct tree *own, const uint32_t *node_of,
                        double scale)
{
    uint32_t *first = allocate((size_t)joined->count + 2, sizeof *first);

    /* first[n + 1] is where the next sample of node n goes, and so ends as the start of n + 1. */
    for (uint32_t node = 0; node < own->count; node++)
        first[node_of[node] + 2] += own->first_time[node + 1] - own->first_time[node];
    for (uint32_t node = 0; node < joined->count; node++)
        first[node + 2] += first[node + 1];
    joined->first_time = first;
    joined->times = allocate(own->first_time[own->count], sizeof *joined->times);
    for (uint32_t node = 0; node < own->count; node++)
        for (uint32_t i = own->first_time[node]; i < own->first_time[node + 1]; i++)
            joined->times[first[node_of[node] + 1]++] =
                (struct timed_weight){ own->times[i].time_ms, own->times[i].weight * scale };
}

static void weigh_names(struct baseline *baseline, struct tree tree)
{
    tree.self = baseline->self;
    tree.total = baseline->total;
    struct top top = top_of(&tree);

    baseline->name_self = allocate(frames_count(&tree.frames), sizeof(double));
    baseline->name_total = allocate(frames_count(&tree.frames), sizeof(double));
    for (size_t i = 0; i < top.rows.count; i++) {
        baseline->name_self[top.rows.items[i].frame] = top.rows.items[i].self;
        baseline->name_total[top.rows.items[i].frame] = top.rows.items[i].total;
    }
    top_free(&top);
}

static void measure_extents(struct baseline *baseline, struct tree tree)
{
    double *greater = allocate(tree.count, sizeof *greater);

    for (uint32_t node = 0; node < tree.count; node++)
        greater[node] = fmax(tree.self[node], baseline->self[node]);
    tree.self = greater;
    tree.total = baseline->extent = allocate(tree.count, sizeof(double));
    tree_sum_totals(&tree);
    free(greater);
}

/* The names that one joined frame stands for share so many bytes at their start and their end. */
struct likeness {
    const char *name; /* the first of them */
    size_t start, end, shortest;
    bool varies;
};

static bool is_alike(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static void add_name(struct likeness *likeness, const char *name)
{
    size_t size = strlen(name), start = 0, end = 0;

    if (!likeness->name)
        *likeness = (struct likeness){ name, size, size, size, false };
    size_t first_size = strlen(likeness->name);
    likeness->shortest = MIN(likeness->shortest, size);
    while (start < likeness->start && is_alike(name[start], likeness->name[start]))
        start++;
    while (end < MIN(likeness->end, size) &&
           is_alike(name[size - end - 1], likeness->name[first_size - end - 1]))
        end++;
    likeness->start = start;
    likeness->end = end;
    likeness->varies |= start < MAX(size, first_size);
}

static bool is_inside_character(const char *text)
{
    return ((uint8_t)*text & 0xC0) == 0x80;
}

static const char *pattern_of(struct arena *arena, struct likeness likeness)
{
    const char *name = likeness.name;

    if (!likeness.varies)
        return pattern_exactly(arena, name);
    const char *end = name + strlen(name) - MIN(likeness.end, likeness.shortest - likeness.start);
    while (is_inside_character(name + likeness.start))
        likeness.start--;
    while (is_inside_character(end))
        end++;
    return arena_format(arena, "%s*%s",
                        pattern_exactly(arena, arena_copy(arena, bytes_of(name, likeness.start))),
                        pattern_exactly(arena, end));
}

/* A joined frame has lost its ids and addresses, so its name may be that of no frame in a trace. */
static void make_patterns(struct baseline *baseline, const struct diff *diff,
                          const struct tree *const *trees)
{
    uint32_t count = frames_count(&diff->tree.frames);
    struct likeness *names = allocate(count, sizeof *names);

    for (size_t run = BEFORE; run <= AFTER; run++)
        for (uint32_t frame = 0; frame < frames_count(&trees[run]->frames); frame++)
            add_name(&names[diff->frame_of[run][frame]], frames_name(&trees[run]->frames, frame));
    baseline->patterns = arena_allocate(&baseline->arena, count, sizeof *baseline->patterns);
    for (uint32_t frame = 0; frame < count; frame++)
        if (names[frame].varies ||
            strcmp(names[frame].name, frames_name(&diff->tree.frames, frame)) != 0)
            baseline->patterns[frame] = pattern_of(&baseline->arena, names[frame]);
    free(names);
}

struct baseline baseline_join(struct result *after, const struct result *before, bool normalize)
{
    const struct tree *trees[] = { &before->tree, &after->tree };
    const double scales[] = { diff_scale(before->source_total, normalize),
                              diff_scale(after->source_total, normalize) };
    struct diff diff = diff_of(trees, scales, (struct sides){ 1, 1 });
    struct baseline baseline = { .self = diff.self[BEFORE], .total = diff.total[BEFORE] };

    weigh_names(&baseline, diff.tree);
    measure_extents(&baseline, diff.tree);
    make_patterns(&baseline, &diff, trees);
    for (size_t run = BEFORE; run <= AFTER; run++)
        for (uint32_t node = 0; node < trees[run]->count; node++)
            diff.tree.flags[diff.node_of[run][node]] |= trees[run]->flags[node] & NODE_MATCH;
    if (after->tree.times)
        carry_times(&diff.tree, &after->tree, diff.node_of[AFTER], scales[AFTER]);

    tree_free(&after->tree);
    top_free(&after->top);
    after->tree = diff.tree;
    after->top = top_of(&after->tree);
    after->calls = NULL;
    after->is_idle = false;
    after->source_total *= scales[AFTER];
    after->idle_hidden *= scales[AFTER];
    after->is_time_metric &= !normalize;
    after->unit = normalize ? "percent" : after->unit;
    diff.tree = (struct tree){ 0 };
    diff.self[BEFORE] = diff.total[BEFORE] = NULL;
    diff_free(&diff);
    return baseline;
}

void baseline_free(struct baseline *baseline)
{
    free(baseline->self);
    free(baseline->total);
    free(baseline->name_self);
    free(baseline->name_total);
    free(baseline->extent);
    arena_free(&baseline->arena);
    *baseline = (struct baseline){ 0 };
}

/* Changes may cancel out in a caller, so a branch counts for the largest change anywhere in it. */
uint32_t baseline_largest_change(const struct baseline *baseline, const struct tree *tree,
                                 uint32_t from)
{
    double *peak = allocate(tree->count, sizeof *peak);

    for (uint32_t node = tree->end[from]; node-- > from + 1;) {
        peak[node] = fmax(peak[node], fabs(tree->total[node] - baseline->total[node]));
        peak[tree->parent[node]] = fmax(peak[tree->parent[node]], peak[node]);
    }
    double least = LEAST_SHARE * peak[from];
    uint32_t node = from;
    while (tree_has_children(tree, node)) {
        uint32_t best = node + 1;
        for (uint32_t child = best; child < tree->end[node]; child = tree->end[child])
            best = peak[child] > peak[best] ? child : best;
        if (peak[best] == 0 || peak[best] < least ||
            (node != from && peak[best] < fabs(tree_self(tree, node) - baseline->self[node])))
            break;
        node = best;
    }
    free(peak);
    return node;
}
