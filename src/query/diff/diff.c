#include "query/diff/diff.h"

#include "query/diff/measure.h"
#include "query/diff/stable_names.h"
#include "query/paths.h"
#include "query/top.h"

#include <math.h>

/* One tree's part in a join. */
struct side {
    const struct tree *tree;
    uint32_t *stable; /* by frame */
    uint32_t *path; /* by node */
    double *self, *total; /* by path */
};

struct join {
    struct frames frames;
    struct paths paths;
    struct side before, after;
};

/* Unnamed frames of one module merge, since how many there are depends on what was resolved. */
static void add_paths(struct join *join, struct side *side)
{
    const struct tree *tree = side->tree;

    side->path = allocate(tree->count, sizeof *side->path);
    for (uint32_t node = 1; node < tree->count; node++) {
        uint32_t parent = side->path[tree->parent[node]], frame = side->stable[tree->frame[node]];
        bool merges = join->paths.list.items[parent].frame == frame &&
                      frames_kind(&join->frames, frame) == FRAME_NATIVE;

        side->path[node] = merges ? parent : paths_child(&join->paths, parent, frame);
    }
}

static void weigh_paths(const struct join *join, struct side *side, double scale)
{
    const struct tree *tree = side->tree;

    side->self = allocate(paths_count(&join->paths), sizeof *side->self);
    side->total = allocate(paths_count(&join->paths), sizeof *side->total);
    for (uint32_t node = 0; node < tree->count; node++) {
        side->self[side->path[node]] += tree->self[node] * scale;
        if (node == 0 || side->path[node] != side->path[tree->parent[node]])
            side->total[side->path[node]] += tree->total[node] * scale;
    }
}

static struct join join_of(const struct tree *before, double before_scale, const struct tree *after,
                           double after_scale)
{
    struct join join = { .before.tree = before, .after.tree = after };
    struct stable_names *names = stable_names_new(&join.frames, &before->frames, &after->frames);

    join.after.stable = stable_names_translate(names, &after->frames);
    join.before.stable = stable_names_translate(names, &before->frames);
    stable_names_free(names);
    join.paths = paths_new(join.after.stable[after->frame[0]]);
    add_paths(&join, &join.after);
    add_paths(&join, &join.before);
    weigh_paths(&join, &join.after, after_scale);
    weigh_paths(&join, &join.before, before_scale);
    return join;
}

static void side_free(struct side *side)
{
    free(side->stable);
    free(side->path);
    free(side->self);
    free(side->total);
}

static void join_free(struct join *join)
{
    frames_free(&join->frames);
    paths_free(&join->paths);
    side_free(&join->before);
    side_free(&join->after);
}

struct diff diff_of(const struct tree *before, double before_scale, const struct tree *after,
                    double after_scale)
{
    struct join join = join_of(before, before_scale, after, after_scale);
    uint32_t count = paths_count(&join.paths);
    double *change = allocate(count, sizeof *change);
    struct diff diff = {
        .tree.frames = join.frames,
        .before_self = allocate(count, sizeof(double)),
        .before_total = allocate(count, sizeof(double)),
    };

    join.frames = (struct frames){ 0 };
    for (uint32_t path = 0; path < count; path++)
        change[path] = fabs(join.after.total[path] - join.before.total[path]);
    uint32_t *node_of = paths_number(&join.paths, &diff.tree.frames, change, NULL, NULL);
    paths_to_tree(&join.paths, node_of, &diff.tree);
    for (uint32_t path = 0; path < count; path++) {
        diff.tree.self[node_of[path]] = join.after.self[path];
        diff.tree.total[node_of[path]] = join.after.total[path];
        diff.before_self[node_of[path]] = join.before.self[path];
        diff.before_total[node_of[path]] = join.before.total[path];
    }
    free(node_of);
    free(change);
    join_free(&join);
    return diff;
}

void diff_free(struct diff *diff)
{
    tree_free(&diff->tree);
    free(diff->before_self);
    free(diff->before_total);
}

struct name_weights {
    double self, total;
    uint32_t counted_until;
};

/* Weights by name, as in top. `names` gives each frame's place in the result, of `count` places. */
static struct name_weights *weigh_names(const struct tree *tree, const uint32_t *names,
                                        uint32_t count)
{
    struct name_weights *weights = allocate(count, sizeof *weights);

    for (uint32_t node = 0; node < tree->count; node++) {
        struct name_weights *name = &weights[names[tree->frame[node]]];

        name->self += tree->self[node];
        if (node >= name->counted_until) {
            name->counted_until = tree->end[node];
            name->total += tree->total[node];
        }
    }
    return weights;
}

static double share_of(double part, double whole)
{
    return whole != 0 ? part / whole : 1;
}

static void add_names(struct baseline *baseline, const struct join *join)
{
    const struct tree *after = join->after.tree;
    uint32_t count = frames_count(&after->frames), stable_count = frames_count(&join->frames);
    uint32_t *first = first_frames_by_name(&after->frames);
    struct name_weights *own = weigh_names(after, first, count);
    struct name_weights *now = weigh_names(after, join->after.stable, stable_count);
    struct name_weights *then = weigh_names(join->before.tree, join->before.stable, stable_count);

    baseline->name_self = allocate(count, sizeof(double));
    baseline->name_total = allocate(count, sizeof(double));
    for (uint32_t frame = 0; frame < count; frame++) {
        uint32_t stable = join->after.stable[frame];
        struct name_weights name = own[first[frame]];
        double share = share_of(name.total, now[stable].total);

        baseline->name_total[frame] = then[stable].total * share;
        baseline->name_self[frame] =
            then[stable].self * (now[stable].self != 0 ? name.self / now[stable].self : share);
    }
    free(first);
    free(own);
    free(now);
    free(then);
}

struct baseline baseline_of(const struct tree *before, const struct tree *after)
{
    struct join join = join_of(before, 1, after, 1);
    struct baseline baseline = {
        .self = allocate(after->count, sizeof(double)),
        .total = allocate(after->count, sizeof(double)),
    };

    for (uint32_t node = 0; node < after->count; node++) {
        uint32_t path = join.after.path[node];
        double share = share_of(after->total[node], join.after.total[path]);
        double self = join.after.self[path];

        baseline.total[node] = join.before.total[path] * share;
        baseline.self[node] =
            join.before.self[path] * (self != 0 ? after->self[node] / self : share);
    }
    add_names(&baseline, &join);
    join_free(&join);
    return baseline;
}

void baseline_free(struct baseline *baseline)
{
    free(baseline->self);
    free(baseline->total);
    free(baseline->name_self);
    free(baseline->name_total);
    *baseline = (struct baseline){ 0 };
}

/* The baseline's source of the same name, or else one that measures the same. NULL: its default. */
static const char *counterpart(struct arena *arena, const struct document *baseline,
                               const struct query *query, const struct result *after,
                               struct measure measure)
{
    struct source_listing *listing;
    size_t count =
        document_list_sources(baseline, query->selection.source.declared, arena, &listing);
    const char *alike = NULL;

    for (size_t i = 0; i < count; i++) {
        if (strcmp(listing[i].name, after->source) == 0)
            return after->source;
        if (alike || baseline->events || measure.kind == MEASURE_UNKNOWN ||
            strcmp(listing[i].unit, after->unit) != 0)
            continue;
        struct measure own = measure_of(&baseline->trace, listing[i].name);
        if (own.kind != MEASURE_UNKNOWN && measures_agree(own, measure))
            alike = listing[i].name;
    }
    return alike;
}

static bool check_measures(struct arena *arena, struct result *before, struct measure then,
                           const struct result *after, struct measure now, struct error *error)
{
    if (!measures_agree(then, now))
        return FAIL(error, ERROR_USAGE,
                    "cannot compare %s with %s (the sources %s and %s); choose a --source that "
                    "both have, or record both in the same way",
                    measure_text(arena, then), measure_text(arena, now), before->source,
                    after->source);
    if (then.kind != MEASURE_UNKNOWN && now.kind != MEASURE_UNKNOWN &&
        then.lacks_kernel_mode != now.lacks_kernel_mode)
        warn(&before->warnings, now.lacks_kernel_mode ? WARNING_INCOMPLETE : WARNING_PLAIN,
             "%s leaves out what ran in the kernel, and %s does not; record both in the same way",
             (then.lacks_kernel_mode ? before : after)->source,
             (then.lacks_kernel_mode ? after : before)->source);
    return true;
}

static bool check_units(const struct result *before, const struct result *after, bool has_periods,
                        struct error *error)
{
    bool is_one_counted = !strcmp(before->unit, "samples") || !strcmp(after->unit, "samples");

    return strcmp(before->unit, after->unit) == 0 ||
           FAIL(error, ERROR_USAGE, "cannot compare %s in %s with %s in %s; %s", before->source,
                before->unit, after->source, after->unit,
                has_periods && is_one_counted
                    ? "--weight samples counts perf's samples, if both were taken at one rate"
                    : "choose a --source that both have in one unit");
}

static bool is_of_perf(const struct document *document)
{
    return strcmp(document->trace.format, "perf-script") == 0;
}

struct result *diff_run_baseline(struct document *baseline, const struct document *document,
                                 const struct query *query, const struct result *after,
                                 struct progress *progress, struct error *error)
{
    struct arena arena = { 0 };
    struct query same = *query;
    struct measure now = measure_of(&document->trace, after->source);

    /* A file of another kind, such as an export of an earlier run, has only its own source. */
    if (!same.selection.source.name)
        same.selection.source.name = counterpart(&arena, baseline, query, after, now);
    struct result *before = query_run(baseline, &same, NULL, progress, error);
    bool ok = before &&
              check_measures(&arena, before, measure_of(&baseline->trace, before->source), after,
                             now, error) &&
              check_units(before, after, is_of_perf(baseline) || is_of_perf(document), error);
    arena_free(&arena);
    if (ok)
        return before;
    result_free(before);
    return NULL;
}
