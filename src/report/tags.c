/* The `tags` report: the weight of each stack tag, as a tree. */
#include "report/report.h"

#include "analysis/recording.h"
#include "base/number.h"
#include "report/gate.h"
#include "report/stack_rows.h"
#include "wpa/tags/tags.h"

#define UNTAGGED "(untagged)"

enum { SHARE, TOTAL, SELF, NAME, PATH, DEPTH, COLUMNS };

static const struct column columns[COLUMNS] = {
    [SHARE] = { NULL, "Total%", COLUMN_PERCENT, false },
    [TOTAL] = { "total", "Total", COLUMN_WEIGHT, false },
    [SELF] = { "self", "Self", COLUMN_WEIGHT, false },
    [NAME] = { "name", "Tag", COLUMN_TEXT, true },
    [PATH] = { "path", NULL, COLUMN_TEXT, true },
    [DEPTH] = { "depth", NULL, COLUMN_ID, false },
};

struct tally {
    uint32_t id, parent;
    double self, total;
};

struct tallies {
    struct tagger *tagger;
    ARRAY(struct tally) list; /* by tag; once ranked, by parent and then heaviest first */
    struct map first_child; /* of a tag, in the ranked list */
    double whole, untagged, unsure;
};

static bool tally_tree(struct tallies *tallies, const struct tree *tree, struct progress *progress,
                       struct error *error)
{
    struct tag_state *states = allocate(tree->count, sizeof *states);
    bool ok = true;
    progress_begin(progress, "tagging", tree->count);
    for (uint32_t node = 0; ok && node < tree->count; node++) {
        states[node] =
            node == 0 ? TAG_STATE_EMPTY
                      : tagger_step(tallies->tagger, states[tree->parent[node]], tree->frame[node]);
        ok = node % 1024 || progress_update(progress, node, error);
        if (tree->self[node] == 0)
            continue;
        uint32_t tag = tagger_conclude(tallies->tagger, states[node]);
        ARRAY_EXTEND(tallies->list, tagger_tag_count(tallies->tagger));
        *(tag == NONE ? &tallies->untagged : &tallies->list.items[tag].self) += tree->self[node];
        tallies->unsure += states[node].is_unsure ? tree->self[node] : 0;
    }
    tallies->whole = tree->total[0];
    free(states);
    return ok;
}

static int compare_tallies(const void *left, const void *right)
{
    const struct tally *a = left, *b = right;
    if (a->parent != b->parent)
        return COMPARE(a->parent, b->parent);
    return a->total != b->total ? COMPARE(b->total, a->total) : COMPARE(a->id, b->id);
}

static void rank(struct tallies *tallies)
{
    struct tally *list = tallies->list.items;
    for (uint32_t id = (uint32_t)tallies->list.count; id-- > 0;) {
        list[id].id = id;
        list[id].parent = tagger_tag(tallies->tagger, id).parent;
        list[id].total += list[id].self;
        if (list[id].parent != NONE)
            list[list[id].parent].total += list[id].total;
    }
    ARRAY_SORT(tallies->list, compare_tallies);
    for (uint32_t i = 0; i < tallies->list.count; i++)
        map_get_or_put(&tallies->first_child, list[i].parent, i);
}

static void add_row(struct report_run *run, const struct tallies *tallies, struct tally tally,
                    const char *name, const char *path, int depth)
{
    struct cell cells[COLUMNS] = {
        [SHARE] = cell_number(100 * tally.total / tallies->whole),
        [TOTAL] = cell_number(tally.total),
        [SELF] = cell_number(tally.self),
        [NAME] = cell_text(name),
        [PATH] = cell_text(path),
        [DEPTH] = cell_integer(depth),
    };
    cells[NAME].guide = arena_format(&run->arena, "%*s", 2 * depth, "");
    table_add(run->table, cells);
}

/* Tags nest no deeper than a definition file may. */
static void add_children(struct report_run *run, const struct tallies *tallies, uint32_t parent,
                         const char *parent_path, int depth)
{
    for (uint32_t i = map_get(&tallies->first_child, parent);
         i < tallies->list.count && tallies->list.items[i].parent == parent; i++) {
        struct tally tally = tallies->list.items[i];
        if (tally.total == 0)
            continue;
        const char *name = tagger_tag(tallies->tagger, tally.id).name;
        const char *path = depth ? arena_format(&run->arena, "%s/%s", parent_path, name) : name;
        add_row(run, tallies, tally, name, path, depth);
        add_children(run, tallies, tally.id, path, depth + 1);
    }
}

/* The first tag that the pattern names, or NONE. A tag without weight has no row to be found in. */
static uint32_t find_tag(struct report_run *run, const struct tagger *tagger,
                         struct patterns *pattern)
{
    uint32_t count = tagger_tag_count(tagger);
    const char **paths = arena_allocate(&run->arena, count, sizeof *paths);
    for (uint32_t id = 0; id < count; id++) {
        struct tag tag = tagger_tag(tagger, id);
        paths[id] = tag.parent == NONE
                        ? tag.name
                        : arena_format(&run->arena, "%s/%s", paths[tag.parent], tag.name);
        if (patterns_match(pattern, tag.name) || patterns_match(pattern, paths[id]))
            return id;
    }
    return NONE;
}

static void check_tag(struct report_run *run, const struct tagger *tagger, const char *text)
{
    const struct recording *recording = run->document->recording;
    struct patterns pattern = { 0 };
    struct error reported_by_table;
    patterns_add(&pattern, text, &reported_by_table);
    uint32_t tag = find_tag(run, tagger, &pattern);

    /* A hint adds levels that are named after modules, which no definition lists. */
    if (tag == NONE && !strchr(text, '/') && !patterns_match(&pattern, UNTAGGED))
        warn(&run->blind_spots, WARNING_INCOMPLETE,
             "no tag is called '%s'; --tags FILE defines others", text);
    else if (tag != NONE && table_gate_at(run->table, 0)->rows == 0 && recording &&
             event_stats_has(&recording->stats, KIND_THREAD_SAMPLE) &&
             tagger_needs_native_frames(tagger, tag))
        warn_file(&run->blind_spots, WARNING_INCOMPLETE, recording->label,
                  "the tag %s needs native frames, which the runtime's sampler does not record; "
                  "gate on `regions` instead",
                  tagger_tag(tagger, tag).name);
    patterns_free(&pattern);
}

/* Returns whether a gate would fail if the weight of unsure stacks belonged to its tag. */
static bool check_gates(struct report_run *run, const struct tallies *tallies)
{
    const struct gate *gate;
    bool could_fail = false;
    for (size_t i = 0; table_has_gates(run->table) && i < run->options->display.rows.count; i++)
        check_tag(run, tallies->tagger, run->options->display.rows.items[i]);
    for (size_t i = 0; (gate = table_gate_at(run->table, i)); i++) {
        if (gate_pattern(gate))
            check_tag(run, tallies->tagger, gate_pattern(gate));
        could_fail |= gate->type != COLUMN_WEIGHT ||
                      (gate->if_greater && gate_holds_for(gate, gate->largest + tallies->unsure));
    }
    return could_fail;
}

static bool write_table(struct report_run *run, const struct result *result,
                        struct tallies *tallies, struct error *error)
{
    struct table_layout layout = report_layout(run, result, columns, COLUMNS);
    layout.default_limit = 0;
    if (!table_begin(run->table, &layout, error))
        return false;

    rank(tallies);
    add_children(run, tallies, NONE, "", 0);
    if (tallies->untagged != 0)
        add_row(run, tallies,
                (struct tally){ .self = tallies->untagged, .total = tallies->untagged }, UNTAGGED,
                UNTAGGED, 0);
    bool could_fail = check_gates(run, tallies);
    if (tallies->unsure > 0)
        warn(&run->warnings, could_fail ? WARNING_INCOMPLETE : WARNING_PLAIN,
             "%s%% of the weight may have the wrong tag: its stacks have frames without names in "
             "modules whose methods the tags ask about; give their symbols with --symbols",
             number_grouped(100 * tallies->unsure / tallies->whole, 1).text);
    return true;
}

/* Filters choose the stacks, but tags judge them whole, as they were recorded. */
static struct options without_reshaping(struct options options)
{
    options.query.shape.group = options.query.shape.fold = options.query.shape.fold_frames =
        (struct texts){ 0 };
    options.query.shape.fold_percent = (struct optional){ 0 };
    options.query.shape.invert = options.query.shape.by_tags = options.query.shape.my_code = false;
    options.query.shape.unique = UNIQUE_OFF;
    return options;
}

static bool run_tags(struct report_run *run, struct error *error)
{
    struct options options = without_reshaping(*run->options);
    struct result *result = report_query(run, &options, NULL, error);
    if (!result)
        return false;

    run->stacks = STACKS_FILTERED;
    struct tallies tallies = {
        .tagger =
            tagger_new(options.query.shape.tag_files, &result->tree.frames, &run->warnings, error),
    };
    bool ok = tallies.tagger && tally_tree(&tallies, &result->tree, run->progress, error) &&
              write_table(run, result, &tallies, error);
    tagger_free(tallies.tagger);
    ARRAY_FREE(tallies.list);
    map_free(&tallies.first_child);
    result_free(result);
    return ok;
}

const struct report tags_report = {
    .name = "tags",
    .summary = "weight by WPA stack tag, or by JIT, GC, loader, exceptions, locks and I/O",
    .examples = "stackdive tags app.nettrace\n"
                "stackdive tags start.etl --tags PowerShell.stacktags --process pwsh\n"
                "stackdive tags app.etl GC --fail-if 'total > 10%'\n",
    .words = WORDS_ROWS,
    .run = run_tags,
};
