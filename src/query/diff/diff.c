#include "query/diff/diff.h"

#include "base/text.h"
#include "model/command_line.h"
#include "model/namesakes.h"
#include "pattern/regex.h"
#include "query/diff/measure.h"
#include "query/paths.h"

#include <assert.h>
#include <ctype.h>
#include <math.h>

/* Frames are compared under stable names, which are the same in every run of a program. */

/*
 * Profilers, runtimes and bundlers put ids and addresses into the names of code. In a name that
 * holds `hint`, what the groups of the expression capture is cut out.
 */
static const struct {
    const char *hint, *expression;
} changing_parts[] = {
    { ".map!", "^perf(-\\d+)\\.map!" },
    { "jitted-", "^jitted(-\\d+-\\d+)\\.so!" },
    { "pMT: ", "pMT(: [[:xdigit:]]+)" },
    /* A bundled script's name holds a hash of it, in hex or in eight digits of base 64. */
    { "js", "[.-]([\\da-f]{8,32}|(?=[\\w-]{0,7}[A-Z])(?=(?:[a-z_-]{0,5}[A-Z\\d]){3})[\\w-]{8})"
            "(?:\\.[a-z]{1,8})?\\.[cm]?js[:)]" },
    /* Any edit above a function moves its line, so a diff adds up the namesakes of one file. */
    { ":", " \\([^() ]+\\.(?:[cm]?[jt]sx?|html?)((?::\\d+){1,2})\\)$" },
    { "0x", "\\b0x([[:xdigit:]]{6,})\\b" },
};

struct stable_names {
    struct frames *frames;
    struct regex *expressions[COUNT_OF(changing_parts)];
    struct intern processes_before, processes_after; /* their names */
    struct id_index by_key; /* the stable frames */
    struct intern with_files; /* the stable names, in either trace, that end in a source file */
    struct buffer name, rest, key;
};

static void cut_captures(struct stable_names *names, struct regex *expression)
{
    struct buffer kept = names->rest;
    const char *at = buffer_text(&names->name);

    buffer_truncate(&kept, 0);
    while (regex_matches(expression, at)) {
        for (unsigned group = 1; group <= regex_group_count(expression); group++) {
            struct bytes cut = regex_capture(expression, group);
            buffer_add(&kept, at, (size_t)((const char *)cut.data - at));
            at = (const char *)cut.data + cut.size;
        }
    }
    buffer_add_text(&kept, at);
    names->rest = names->name;
    names->name = kept;
}

static void cut_changing_parts(struct stable_names *names)
{
    for (size_t i = 0; i < COUNT_OF(changing_parts); i++)
        if (strstr(buffer_text(&names->name), changing_parts[i].hint))
            cut_captures(names, names->expressions[i]);
}

static void note_names_with_files(struct stable_names *names, const struct frames *frames)
{
    for (uint32_t id = 0; id < frames_count(frames); id++) {
        struct frame frame = frames_get(frames, id);
        /* An export keeps only the name, so any that ends in brackets may hold a file. */
        if (*frame.module || !text_ends_with(frame.name, ")"))
            continue;
        buffer_truncate(&names->name, 0);
        buffer_add_text(&names->name, frame.name);
        cut_changing_parts(names);
        intern_add(&names->with_files, buffer_bytes(&names->name));
    }
}

static void note_processes(struct intern *processes, const struct frames *frames)
{
    for (uint32_t id = 0; id < frames_count(frames); id++)
        if (frames_kind(frames, id) == FRAME_PROCESS)
            intern_add(processes, bytes_of_text(frames_get(frames, id).method));
}

/* Prepares to name the frames of a tree for each run. The stable frames go into `frames`. */
static void stable_names_init(struct stable_names *names, struct frames *frames,
                              const struct tree *const *trees, struct sides sides)
{
    struct error error;
    size_t most_frames = 0;

    *names = (struct stable_names){ .frames = frames };
    for (size_t i = 0; i < COUNT_OF(changing_parts); i++) {
        names->expressions[i] = regex_compile(changing_parts[i].expression, 0, &error);
        assert(names->expressions[i]);
    }
    for (size_t run = 0; run < run_count(sides); run++) {
        note_processes(run < sides.before ? &names->processes_before : &names->processes_after,
                       &trees[run]->frames);
        note_names_with_files(names, &trees[run]->frames);
        most_frames += frames_count(&trees[run]->frames);
    }
    id_index_reserve(&names->by_key, most_frames);
}

/* A function takes as much of its file as either trace needs to tell it from its namesakes. */
static void set_function_name(struct stable_names *names, const struct frame *frame)
{
    for (unsigned parts = frame_has_source_file(frame) ? LONGEST_TAIL : 0; parts > 0; parts--) {
        frame_add_name_with_file(&names->name, frame, parts);
        cut_changing_parts(names);
        if (intern_find(&names->with_files, buffer_bytes(&names->name)) != NONE)
            return;
        buffer_truncate(&names->name, 0);
    }
    buffer_add_text(&names->name, frame->marker && *frame->stem ? frame->stem : frame->name);
    cut_changing_parts(names);
}

/* An entry assembly that only one side has may have been renamed, so it makes no difference. */
static const char *stable_process_name(const struct stable_names *names, const char *name)
{
    bool is_shared = intern_find(&names->processes_before, bytes_of_text(name)) != NONE &&
                     intern_find(&names->processes_after, bytes_of_text(name)) != NONE;

    return is_shared ? name : process_name_program(name);
}

/* Returns the frame as both traces know it. Its name may lie in `names->name`. */
static struct frame stable_frame(struct stable_names *names, struct frame frame)
{
    buffer_truncate(&names->name, 0);
    if (frame.kind == FRAME_PROCESS) {
        frame.method = stable_process_name(names, frame.method);
        bool is_named = *frame.method && !frame.is_unnamed;
        buffer_format(&names->name, "Process%s%s", is_named ? " " : "",
                      is_named ? frame.method : "");
        frame = (struct frame){ .kind = FRAME_PROCESS, .method = frame.method, .id = ANY_OWNER_ID };
    } else if (frame.kind == FRAME_THREAD) {
        /*
         * A thread keeps no name, since even its role depends on which events happened to fall on
         * it.
         */
        buffer_add_text(&names->name, "Thread");
        frame = (struct frame){ .kind = FRAME_THREAD, .id = ANY_OWNER_ID };
    } else if (*frame.stem && (frame.kind == FRAME_CODE || frame.kind == FRAME_NATIVE)) {
        buffer_add_text(&names->name, frame.stem);
        frame = (struct frame){ .kind = FRAME_NATIVE, .module = frame.module };
    } else {
        set_function_name(names, &frame);
    }
    /* A frame that keeps its name can share its text. */
    if (!frame.name || strcmp(frame.name, buffer_text(&names->name)) != 0)
        frame.name = buffer_text(&names->name);
    return frame;
}

/* The letter case of a module, and whether it was precompiled, depend on the order of events. */
static struct bytes key_of(struct buffer *key, const char *name)
{
    const char *mark = strchr(name, '!');

    buffer_truncate(key, 0);
    for (; mark && name < mark; name++)
        buffer_add_char(key, (char)tolower((unsigned char)*name));
    if (text_ends_with(buffer_text(key), ".ni"))
        buffer_truncate(key, key->size - strlen(".ni"));
    buffer_add_text(key, name);
    return buffer_bytes(key);
}

/* Returns the stable frame that has the same key, which is this one if it is the first. */
static uint32_t add_by_key(struct stable_names *names, const struct frame *frame)
{
    struct bytes key = key_of(&names->key, frame->name);
    struct id_search search = id_index_search(&names->by_key, bytes_hash(key));
    uint32_t id;

    while ((id = id_search_next(&search)) != NONE) {
        const char *known = frames_name(names->frames, id);
        if (strcmp(known, frame->name) == 0 || bytes_equal(key_of(&names->rest, known), key))
            return id;
    }
    id = frames_append(names->frames, frame);
    id_search_put(&search, id);
    return id;
}

/* Returns the stable frame for each frame of `own`, for the caller to free. */
static uint32_t *stable_names_translate(struct stable_names *names, const struct frames *own)
{
    uint32_t *stable = allocate(frames_count(own), sizeof *stable);

    for (uint32_t id = 0; id < frames_count(own); id++) {
        struct frame frame = stable_frame(names, frames_get(own, id));
        stable[id] = add_by_key(names, &frame);
    }
    return stable;
}

static void stable_names_free(struct stable_names *names)
{
    for (size_t i = 0; i < COUNT_OF(changing_parts); i++)
        regex_free(names->expressions[i]);
    intern_free(&names->processes_before);
    intern_free(&names->processes_after);
    id_index_free(&names->by_key);
    intern_free(&names->with_files);
    buffer_free(&names->key);
    buffer_free(&names->name);
    buffer_free(&names->rest);
}

/* One tree's part in a join. */
struct part {
    const struct tree *tree;
    uint32_t *stable; /* by frame */
    uint32_t *path; /* by node */
    double *self, *total; /* by path */
};

struct join {
    struct frames frames;
    struct paths paths;
    struct part *parts; /* by run */
    size_t count;
};

/* Unnamed frames of one module merge, since how many there are depends on what was resolved. */
static void add_paths(struct join *join, struct part *part)
{
    const struct tree *tree = part->tree;

    part->path = allocate(tree->count, sizeof *part->path);
    for (uint32_t node = 1; node < tree->count; node++) {
        uint32_t parent = part->path[tree->parent[node]], frame = part->stable[tree->frame[node]];
        bool merges = join->paths.list.items[parent].frame == frame &&
                      frames_kind(&join->frames, frame) == FRAME_NATIVE;

        part->path[node] = merges ? parent : paths_child(&join->paths, parent, frame);
    }
}

static void weigh_paths(const struct join *join, struct part *part, double scale)
{
    const struct tree *tree = part->tree;

    part->self = allocate(paths_count(&join->paths), sizeof *part->self);
    part->total = allocate(paths_count(&join->paths), sizeof *part->total);
    for (uint32_t node = 0; node < tree->count; node++) {
        part->self[part->path[node]] += tree_self(tree, node) * scale;
        if (node == 0 || part->path[node] != part->path[tree->parent[node]])
            part->total[part->path[node]] += tree->total[node] * scale;
    }
}

/* Where the runs spell a frame differently, the last has its way. */
static struct join join_of(const struct tree *const *trees, const double *scales,
                           struct sides sides)
{
    struct join join = { .parts = allocate(run_count(sides), sizeof *join.parts),
                         .count = run_count(sides) };
    struct stable_names names;

    stable_names_init(&names, &join.frames, trees, sides);
    for (size_t run = join.count; run-- > 0;) {
        join.parts[run].tree = trees[run];
        join.parts[run].stable = stable_names_translate(&names, &trees[run]->frames);
    }
    stable_names_free(&names);
    join.paths = paths_new(join.parts[0].stable[trees[0]->frame[0]]);
    for (size_t run = join.count; run-- > 0;)
        add_paths(&join, &join.parts[run]);
    for (size_t run = 0; run < join.count; run++)
        weigh_paths(&join, &join.parts[run], scales[run]);
    return join;
}

void diff_read_node(double *const *weights, struct sides sides, uint32_t node, double *values)
{
    for (size_t run = 0; run < run_count(sides); run++)
        values[run] = weights[run][node];
}

/* Moves weights by path to the places of their nodes, with `scratch` as long as they are. */
static void order_by_node(double *weights, const uint32_t *node_of, uint32_t count, double *scratch)
{
    memcpy(scratch, weights, count * sizeof *scratch);
    for (uint32_t path = 0; path < count; path++)
        weights[node_of[path]] = scratch[path];
}

double diff_scale(double whole, bool normalize)
{
    return !normalize ? 1 : whole != 0 ? 100 / whole : 0;
}

struct diff diff_of(const struct tree *const *trees, const double *scales, struct sides sides)
{
    struct join join = join_of(trees, scales, sides);
    uint32_t count = paths_count(&join.paths);
    double *change = allocate(count, sizeof *change), values[2 * MOST_RUNS];
    struct diff diff = { .tree.frames = join.frames,
                         .sides = sides,
                         .self = allocate(join.count, sizeof *diff.self),
                         .total = allocate(join.count, sizeof *diff.total),
                         .node_of = allocate(join.count, sizeof *diff.node_of),
                         .frame_of = allocate(join.count, sizeof *diff.frame_of) };

    for (size_t run = 0; run < join.count; run++) {
        diff.self[run] = join.parts[run].self;
        diff.total[run] = join.parts[run].total;
        diff.node_of[run] = join.parts[run].path;
        diff.frame_of[run] = join.parts[run].stable;
    }
    for (uint32_t path = 0; path < count; path++) {
        diff_read_node(diff.total, sides, path, values);
        change[path] = fabs(estimate_of(values, sides).delta);
    }
    uint32_t *node_of = paths_number(&join.paths, &diff.tree.frames, change, NULL, NULL);
    paths_to_tree(&join.paths, node_of, &diff.tree);
    for (size_t run = 0; run < join.count; run++) {
        order_by_node(diff.self[run], node_of, count, change);
        order_by_node(diff.total[run], node_of, count, change);
        for (uint32_t node = 0; node < trees[run]->count; node++)
            diff.node_of[run][node] = node_of[diff.node_of[run][node]];
    }
    memcpy(diff.tree.self, diff.self[join.count - 1], count * sizeof(double));
    memcpy(diff.tree.total, diff.total[join.count - 1], count * sizeof(double));
    free(node_of);
    free(change);
    paths_free(&join.paths);
    free(join.parts);
    return diff;
}

double *diff_weigh_frames(const struct diff *diff, bool by_total, bool *is_met)
{
    const struct tree *tree = &diff->tree;
    size_t runs = run_count(diff->sides);
    double *const *of_nodes = by_total ? diff->total : diff->self;
    double *weights = allocate(frames_count(&tree->frames) * runs, sizeof *weights);
    /* Recursion counts once in a total, so these mark the end of the node that was counted. */
    uint32_t *counted_until = allocate(frames_count(&tree->frames), sizeof *counted_until);

    for (uint32_t node = 1; node < tree->count; node++) {
        uint32_t frame = tree->frame[node];

        is_met[frame] = true;
        if (by_total && node < counted_until[frame])
            continue;
        counted_until[frame] = tree->end[node];
        for (size_t run = 0; run < runs; run++)
            weights[frame * runs + run] += of_nodes[run][node];
    }
    for (size_t run = 0; run < runs; run++) {
        if (diff->self[run][0] != 0) {
            is_met[tree->frame[0]] = true;
            weights[tree->frame[0] * runs + run] = of_nodes[run][0];
        }
    }
    free(counted_until);
    return weights;
}

void diff_free(struct diff *diff)
{
    for (size_t run = 0; run < run_count(diff->sides); run++) {
        free(diff->self[run]);
        free(diff->total[run]);
        free(diff->node_of[run]);
        free(diff->frame_of[run]);
    }
    free(diff->node_of);
    free(diff->frame_of);
    free(diff->self);
    free(diff->total);
    tree_free(&diff->tree);
}

/*
 * Returns the baseline's source of the same name, or else one that measures the same. NULL: its
 * default.
 */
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

struct result *diff_run_baseline(struct document *baseline, const struct document *document,
                                 const struct query *query, const struct result *after,
                                 struct progress *progress, struct error *error)
{
    struct arena arena = { 0 };
    struct query same = *query;
    struct measure now = measure_of(&document->trace, after->source);

    same.shape.no_inlined = true;
    /* A file of another kind, such as an export of an earlier run, has only its own source. */
    if (!same.selection.source.name)
        same.selection.source.name = counterpart(&arena, baseline, query, after, now);
    struct result *before = query_run(baseline, &same, NULL, progress, error);
    bool ok = before &&
              check_measures(&arena, before, measure_of(&baseline->trace, before->source), after,
                             now, error) &&
              check_units(before, after, baseline->trace.has_periods || document->trace.has_periods,
                          error);
    arena_free(&arena);
    if (ok)
        return before;
    result_free(before);
    return NULL;
}
