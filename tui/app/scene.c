#include "tui/app/scene.h"

#include "base/text.h"
#include "options/stage_keys.h"
#include "os/thread.h"
#include "query/calls/call_query.h"
#include "query/hot_path.h"
#include "tui/app/time_bar.h"

#include <math.h>

/* Siblings below this share of the whole are pooled; a few stay out if there is nothing larger. */
enum { POOLED_PERCENT = 1, FEWEST_UNPOOLED = 3 };

static void pool_children(struct scene *scene, uint32_t parent, double small)
{
    const struct tree *tree = scene->tree;
    struct pool pool = { 0 };
    uint32_t seen = 0;
    bool has_large = false;
    for (uint32_t child = parent + 1; child < tree->end[parent]; child = tree->end[child]) {
        has_large |= scene_extent(scene, child) >= small;
        if (scene_extent(scene, child) >= small || (!has_large && ++seen <= FEWEST_UNPOOLED)) {
            pool = (struct pool){ 0 };
            continue;
        }
        pool.first = pool.count++ ? pool.first : child;
        pool.total += tree->total[child];
    }
    if (pool.count > 1)
        foldout_add_pool(&scene->foldout, pool);
}

/* Only below large nodes: whoever opens a small one wants to see what is in it. */
static void make_pools(struct scene *scene, const struct options *options)
{
    const struct tree *tree = scene->tree;
    double percent =
        options->display.min_percent.is_set ? options->display.min_percent.value : POOLED_PERCENT;
    double small = options->display.unlimited ? 0 : scene_extent(scene, 0) * percent / 100;
    for (uint32_t node = 0; small > 0 && node < tree->count;) {
        if (scene_extent(scene, node) < small) {
            node = tree->end[node];
            continue;
        }
        pool_children(scene, node++, small);
    }
}

static bool is_nameless(const struct scene *scene, uint32_t node)
{
    struct frame frame = scene_frame(scene, node);
    return frame.kind == FRAME_NATIVE || (frame.kind == FRAME_CODE && frame.is_unnamed);
}

/* Returns the last of the nameless frames from `first` on that pass on nearly all its weight. */
static uint32_t end_of_start_up(const struct scene *scene, uint32_t first)
{
    const struct tree *tree = scene->tree;
    double most = tree->total[first] * (100 - POOLED_PERCENT) / 100;
    uint32_t next = first;
    while (tree_has_children(tree, next) && is_nameless(scene, next) &&
           tree->total[next] - tree_self(tree, next) >= most)
        next++;
    return MAX(next - 1, first);
}

/* The loader and the runtime's host start each thread, and are seldom what the user is after. */
static void find_start_up_runs(struct scene *scene)
{
    const struct tree *tree = scene->tree;
    for (uint32_t node = 1; node < tree->count;) {
        if (tree_is_owner(tree, node)) {
            node++;
            continue;
        }
        struct run_of_nodes run = { node, end_of_start_up(scene, node) };
        if (run.last > run.first)
            ARRAY_PUSH(scene->foldout.runs, run);
        node = tree->end[node];
    }
}

/* A call trace opens on the top frames of its threads, or on all that its filters picked. */
static void unfold_calls(struct scene *scene, bool has_picks)
{
    const struct tree *tree = scene->tree;
    for (uint32_t node = 1; node < tree->count; node = tree->end[node])
        foldout_fold(&scene->foldout, node, FOLD_OPEN);
    for (uint32_t node = tree->count; has_picks && node-- > 1;) {
        bool is_match = tree->flags[node] & NODE_MATCH;
        if (is_match)
            scene->best_match = node;
        if (is_match || foldout_is_open(&scene->foldout, node))
            foldout_fold(&scene->foldout, tree->parent[node], FOLD_OPEN);
    }
}

static void unfold_to_depth(struct scene *scene, double depth)
{
    uint32_t *depths = tree_depths(scene->tree);
    for (uint32_t node = 1; node < scene->tree->count; node++)
        if (depths[node] < depth)
            foldout_fold(&scene->foldout, node, FOLD_OPEN);
    free(depths);
}

static void find_heaviest_match(struct scene *scene)
{
    const struct tree *tree = scene->tree;
    for (uint32_t node = 1; node < tree->count; node++)
        if ((tree->flags[node] & NODE_MATCH) &&
            (!scene->best_match || tree->total[node] > tree->total[scene->best_match]))
            scene->best_match = node;
}

static int decimals_for(const struct scene *scene)
{
    bool all_whole = true;
    for (size_t i = 0; i < scene->result->top.rows.count; i++)
        all_whole &=
            scene->result->top.rows.items[i].self == floor(scene->result->top.rows.items[i].self);
    for (uint32_t i = 0; scene->baseline.total && i < frames_count(&scene->tree->frames); i++)
        all_whole &= scene->baseline.name_self[i] == floor(scene->baseline.name_self[i]);
    double total = fabs(scene_extent(scene, 0));
    if (all_whole || total >= 10000)
        return 0;
    return total >= 10 ? 1 : 3;
}

static const struct trace *trace_to_draw(struct scene *scene, const struct document *document)
{
    const struct trace *trace = &document->trace;
    /* Only the sources of an event trace and the growth of a file ever add frames. */
    if (!document->events && document->has_ended)
        return trace;
    scene->drawn_calls.calls = trace->calls;
    scene->drawn_calls.frames = frames_copy(&trace->frames);
    return &scene->drawn_calls;
}

static double count_matches(const struct tree *tree)
{
    double count = 0;
    for (uint32_t node = 1; node < tree->count; node++)
        if (tree->flags[node] & NODE_MATCH && !tree_is_owner(tree, node))
            count += tree->merged ? tree->merged[node] : 1;
    return count;
}

static bool prepare_calls(struct scene *scene, const struct work *work)
{
    scene->value_filters = value_filters_new(&work->options->query, work->error);
    if (!scene->value_filters)
        return false;
    scene->label = call_label_for(trace_to_draw(scene, work->document), &work->options->display,
                                  scene->value_filters);
    scene->has_matches = call_matches_stand_out(&work->options->query, scene->tree);
    if (call_query_picks(&work->options->query))
        scene->picked_calls = count_matches(scene->tree);
    unfold_calls(scene, call_query_picks(&work->options->query));
    return true;
}

static void prepare_samples(struct scene *scene, const struct options *options)
{
    scene->decimals = decimals_for(scene);
    make_pools(scene, options);
    if (!options->display.unlimited && !options->settings.baseline &&
        !options->query.shape.invert && options->query.shape.focus.count == 0)
        find_start_up_runs(scene);
    find_heaviest_match(scene);
    scene->has_matches = scene->best_match != 0;
}

static bool compare_with_baseline(struct scene *scene, const struct work *work)
{
    struct document *baseline = work_open(work, work->options->settings.baseline);
    if (!baseline)
        return false;
    struct result *before = diff_run_baseline(baseline, work->document, &work->options->query,
                                              scene->result, work->progress, work->error);
    if (!before)
        return false;
    scene->baseline = baseline_join(scene->result, before, work->options->display.normalize);
    scene->baseline_name =
        arena_text(&scene->arena, path_base_name(work->options->settings.baseline));
    for (size_t i = 0; i < before->warnings.list.count; i++) {
        const struct warning *warning = &before->warnings.list.items[i];
        if (warning->kind >= WARNING_PLAIN && warning->topic != TOPIC_UNMATCHED_PATTERN &&
            !warnings_have(&scene->result->warnings, warning))
            warn(&scene->warnings, warning->kind, "the baseline: %s", warning->message);
    }
    warnings_add_all(&scene->warnings, &baseline->trace.warnings);
    result_free(before);
    return true;
}

static void describe_document(struct scene *scene, const struct work *work)
{
    const struct options *options = work->options;
    scene->excerpt = work->document->excerpt;
    if (!scene_is_partial(scene)) {
        warnings_add_all(&scene->warnings, &work->document->trace.warnings);
        warnings_add_all(&scene->warnings, &scene->result->warnings);
    }
    scene->generation = work->document->generation;
    scene->is_followed = work->document->following || work->session->is_of_process;
    scene->has_exceptions = work->document->trace.exceptions.count > 0;
    scene->has_events = work->document->events != NULL;
    scene->source_count = document_list_sources(
        work->document, options->query.selection.source.declared, &scene->arena, &scene->sources);

    double end_ms = fmax(scene->result->last_ms, work->document->trace.duration_ms);
    double start_ms = scene->has_events ? 0 : scene->result->first_ms;
    if (scene->has_events || scene->tree->times) {
        scene->whole = (struct span){ start_ms, end_ms };
        scene->start_ms = options->query.selection.start_ms.is_set
                              ? options->query.selection.start_ms.value
                              : start_ms;
        scene->end_ms = options->query.selection.end_ms.is_set
                            ? fmin(options->query.selection.end_ms.value, end_ms)
                            : end_ms;
    }
}

static void index_names(struct scene *scene)
{
    const struct tree *tree = scene->tree;
    uint32_t frame_count = frames_count(&tree->frames);
    uint32_t *best = allocate(frame_count, sizeof *best);
    double *most = allocate(frame_count, sizeof *most); /* spares a look at a far node */
    for (uint32_t node = 1; node < tree->count; node++) {
        uint32_t frame = tree->frame[node];
        if (!best[frame] || (!scene_is_calls(scene) && tree->total[node] > most[frame])) {
            best[frame] = node;
            most[frame] = tree->total[node];
        }
    }
    free(most);
    scene->name_hash = allocate(frame_count, sizeof *scene->name_hash);
    for (uint32_t frame = 0; frame < frame_count; frame++) {
        uint64_t hash = bytes_hash(bytes_of_text(frames_name(&tree->frames, frame)));
        scene->name_hash[frame] = hash;
        if (best[frame] && best[frame] < map_get(&scene->node_of_name, hash))
            map_put(&scene->node_of_name, hash, best[frame]);
    }
    free(best);
}

struct gathering {
    struct scene *scene;
    int columns;
};

/* This runs beside the rest of prepare(), which uses nothing that it writes. */
static void gather_times(void *context)
{
    const struct gathering *gathering = context;
    time_bar_gather_times(gathering->scene, gathering->columns);
}

static bool prepare(struct scene *scene, const struct work *work, int columns)
{
    const struct tree *tree = scene->tree;
    struct gathering gathering = { scene, columns };
    struct side_task aside;
    bool ok = true;

    if (work->options->settings.baseline && !compare_with_baseline(scene, work))
        return false;
    describe_document(scene, work);
    side_task_start(&aside, gather_times, &gathering, tree->count);
    index_names(scene);
    foldout_over(&scene->foldout, tree->count, tree->parent, tree->end);
    if (scene_is_calls(scene))
        ok = prepare_calls(scene, work);
    else
        prepare_samples(scene, work->options);
    if (work->options->display.depth.is_set)
        unfold_to_depth(scene, work->options->display.depth.value);
    scene->first_folds = foldout_save(&scene->foldout);
    side_task_wait(&aside);
    return ok;
}

uint64_t scene_identity(const struct scene *scene, uint32_t node)
{
    if (scene_is_calls(scene))
        return scene->is_followed ? calls_identity(scene->result->calls, scene->tree->call[node])
                                  : scene->tree->call[node];
    return (scene->is_followed || scene_is_partial(scene)) && tree_is_owner(scene->tree, node)
               ? scene_owner_identity(scene, node)
               : scene_name_hash(scene, node);
}

/* As more is read, a process gets its name, and a thread's name gets its role and CPU time. */
uint64_t scene_owner_identity(const struct scene *scene, uint32_t node)
{
    struct frame owner = scene_frame(scene, node);
    return hash_number((uint64_t)owner.id) + owner.kind;
}

/* Returns the calls that have these identities now, for the caller to free. */
static uint32_t *find_calls(const struct document *document, const uint64_t *identities,
                            size_t *count)
{
    const struct calls *calls = document->trace.calls;
    uint32_t *found = allocate(*count, sizeof *found);
    struct map wanted = { 0 };
    for (size_t i = 0; i < *count; i++) {
        found[i] = (uint32_t)identities[i];
        map_put(&wanted, identities[i], 1);
    }
    if (document->following && *count > 0) {
        size_t room = *count;
        *count = 0;
        for (uint32_t call = 0; calls && call < calls->count && *count < room; call++)
            if (map_get(&wanted, calls_identity(calls, call)) != NONE)
                found[(*count)++] = call;
    }
    map_free(&wanted);
    return found;
}

struct scene *scene_make(const struct work *work, const uint64_t *opened_calls, size_t count,
                         int columns)
{
    uint32_t *calls = find_calls(work->document, opened_calls, &count);
    struct query query = work->options->query;
    query.shape.no_inlined = work->options->settings.baseline != NULL;
    struct arena arena = { 0 };
    struct stage_keys keys = stage_keys_of(&arena, &query);
    struct result_extras extras = {
        .times = true, .top = true, .opened_calls = calls, .opened_call_count = count, .keys = &keys
    };
    struct result *result = query_run(work->document, &query, &extras, work->progress, work->error);
    arena_free(&arena);
    free(calls);
    if (!result)
        return NULL;
    struct scene *scene = allocate(1, sizeof *scene);
    scene->result = result;
    scene->picked_calls = NAN;
    scene->tree = &result->tree;
    if (progress_update(work->progress, 0, work->error) && prepare(scene, work, columns))
        return scene;
    scene_free(scene);
    return NULL;
}

void scene_free(struct scene *scene)
{
    if (!scene)
        return;
    call_label_free(&scene->label);
    frames_free(&scene->drawn_calls.frames);
    if (scene->value_filters)
        value_filters_free(scene->value_filters);
    foldout_free(&scene->foldout);
    free(scene->first_folds);
    baseline_free(&scene->baseline);
    ARRAY_FREE(scene->times.running);
    free(scene->name_hash);
    map_free(&scene->node_of_name);
    warnings_free(&scene->warnings);
    arena_free(&scene->arena);
    result_free(scene->result);
    result_free(scene->without_range);
    free(scene);
}

uint32_t scene_hot_end(const struct scene *scene, uint32_t from)
{
    uint32_t end =
        scene->baseline.total ? baseline_largest_change(&scene->baseline, scene->tree, from) : from;
    return end != from ? end : hot_path_end(scene->tree, from);
}

uint32_t scene_heaviest_child(const struct tree *tree, uint32_t node)
{
    uint32_t best = 0;
    for (uint32_t child = node + 1; child < tree->end[node]; child = tree->end[child])
        if (!best || tree->total[child] > tree->total[best])
            best = child;
    return best;
}

uint32_t scene_node_named(const struct scene *scene, uint64_t name_hash)
{
    const struct tree *tree = scene->tree;
    uint32_t best = 0;
    for (uint32_t node = 1; node < tree->count; node++)
        if (scene_name_hash(scene, node) == name_hash &&
            (!best || tree->total[node] > tree->total[best]))
            best = node;
    return best;
}

double scene_share(const struct scene *scene, double weight)
{
    return scene->tree->total[0] != 0 ? weight / scene->tree->total[0] : 0;
}

struct number_text scene_weight(const struct scene *scene, double weight)
{
    /* What is there must not read as nothing. */
    if (weight > 0 && weight < 0.5 && scene->decimals == 0)
        return (struct number_text){ "<1" };
    return number_grouped(weight, weight == 0 ? 0 : scene->decimals);
}

struct number_text scene_percent(const struct scene *scene, double weight)
{
    double percent = 100 * scene_share(scene, weight);
    if (percent > 0 && percent < 0.05)
        return (struct number_text){ "<0.1" };
    return number_grouped(percent, 1);
}

struct number_text scene_change(const struct scene *scene, double change)
{
    struct number_text size = number_grouped(fabs(change), scene->decimals), text = { "0" };
    if (strpbrk(size.text, "123456789"))
        snprintf(text.text, sizeof text.text, "%c%.46s", change > 0 ? '+' : '-', size.text);
    return text;
}
