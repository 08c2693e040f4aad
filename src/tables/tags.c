/* `tags`: the weight of each stack tag, as a tree. */
#include "wpa/tags/tags.h"
#include "analysis/recording.h"
#include "base/number.h"
#include "tables/stack_rows.h"

#define UNTAGGED "(untagged)"

enum { TOTAL, SELF, NAME, PATH, DEPTH };

static const struct column columns[] = {
    { NULL, "Total%", COLUMN_PERCENT, TOTAL, AS_SHARE },
    { "total", "Total", COLUMN_WEIGHT, TOTAL, COMPARED },
    { "self", "Self", COLUMN_WEIGHT, SELF, 0 },
    { NULL, "", COLUMN_BAR, TOTAL, VIEW_ONLY },
    { "name", "Tag", COLUMN_TEXT, NAME, IS_NAME | HAS_FOLD_MARK },
    { "path", NULL, COLUMN_TEXT, PATH, IS_NAME | DESCRIBES },
    { "depth", NULL, COLUMN_ID, DEPTH, 0 },
};

struct tally {
    uint32_t id, parent;
    double self, total;
};

struct tag_row {
    const char *name, *path;
    uint32_t parent, depth;
    double self, total;
};

struct tallies {
    struct result *result;
    struct tagger *tagger;
    ARRAY(struct tally) list; /* by tag; once ranked, by parent and then heaviest first */
    struct map first_child; /* of a tag, in the ranked list */
    double untagged, unsure;
    ARRAY(struct tag_row) rows;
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
        if (tree_self(tree, node) == 0)
            continue;
        uint32_t tag = tagger_conclude(tallies->tagger, states[node]);
        ARRAY_EXTEND(tallies->list, tagger_tag_count(tallies->tagger));
        *(tag == NONE ? &tallies->untagged : &tallies->list.items[tag].self) +=
            tree_self(tree, node);
        tallies->unsure += states[node].is_unsure ? tree_self(tree, node) : 0;
    }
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

/* Tags nest no deeper than a definition file may. */
static void add_children(struct table *table, uint32_t tag, uint32_t parent, uint32_t depth)
{
    struct tallies *tallies = table->state;
    for (uint32_t i = map_get(&tallies->first_child, tag);
         i < tallies->list.count && tallies->list.items[i].parent == tag; i++) {
        struct tally tally = tallies->list.items[i];
        if (tally.total == 0)
            continue;
        const char *name = tagger_tag(tallies->tagger, tally.id).name;
        const char *path =
            depth ? arena_format(&table->arena, "%s/%s", tallies->rows.items[parent].path, name)
                  : name;
        ARRAY_PUSH(tallies->rows,
                   (struct tag_row){ name, path, parent, depth, tally.self, tally.total });
        add_children(table, tally.id, (uint32_t)tallies->rows.count - 1, depth + 1);
    }
}

/* Filters choose the stacks, but tags judge them whole, as they were recorded. */
static struct query without_reshaping(struct query query)
{
    query.shape.group = query.shape.fold = query.shape.fold_frames = (struct texts){ 0 };
    query.shape.fold_percent = (struct optional){ 0 };
    query.shape.invert = query.shape.by_tags = query.shape.my_code = false;
    query.shape.unique = UNIQUE_OFF;
    return query;
}

static void warn_of_unsure_stacks(struct table *table, enum warning_kind kind)
{
    double unsure = ((const struct tallies *)table->state)->unsure;
    if (unsure > 0)
        warn(&table->warnings, kind,
             "%s%% of the weight may have the wrong tag: its stacks have frames without names in "
             "modules whose methods the tags ask about; give their symbols with --symbols",
             number_grouped(100 * unsure / table->layout.total, 1).text);
}

static bool build(struct table *table, struct progress *progress, struct error *error)
{
    struct tallies *tallies = table->state;
    struct query query = without_reshaping(table->request.query);
    if (!(tallies->result = table_run_query(table, &query, progress, error)))
        return false;
    struct tree *tree = &tallies->result->tree;
    tallies->tagger = tagger_new(query.shape.tag_files, &tree->frames, &table->warnings, error);
    if (!tallies->tagger || !tally_tree(tallies, tree, progress, error))
        return false;

    rank(tallies);
    add_children(table, NONE, NONE, 0);
    if (tallies->untagged != 0)
        ARRAY_PUSH(tallies->rows, (struct tag_row){ UNTAGGED, UNTAGGED, NONE, 0, tallies->untagged,
                                                    tallies->untagged });
    table->row_count = tallies->rows.count;
    table->stacks = STACKS_FILTERED;
    table->layout.default_limit = 0;
    table->largest = tree->total[0];
    if (!table->request.has_gates)
        warn_of_unsure_stacks(table, WARNING_PLAIN);
    return true;
}

static const struct tag_row *row_at(const struct table *table, uint64_t row)
{
    return &((const struct tallies *)table->state)->rows.items[row];
}

static struct cell cell(const struct table *table, uint64_t index, unsigned field,
                        struct arena *arena)
{
    const struct tag_row *row = row_at(table, index);
    switch (field) {
    case TOTAL:
        return cell_number(row->total);
    case SELF:
        return cell_number(row->self);
    case NAME:
        return table_indent(table, cell_text(row->name), row->depth, arena);
    case PATH:
        return cell_text(row->path);
    default:
        return cell_integer(row->depth);
    }
}

static uint32_t parent(const struct table *table, uint64_t row)
{
    return row_at(table, row)->parent;
}

static unsigned traits(const struct table *table, uint64_t row)
{
    return row_at(table, row)->depth == 0 ? ROW_STARTS_OPEN : 0;
}

/* --by-tags puts each stack below a frame that is named after its tag. */
static bool drill(const struct table *table, uint64_t row, struct drill *drill)
{
    const char *name = row_at(table, row)->name;
    if (drill->kind == DRILL_DROP)
        return false;
    drill->query->shape.by_tags = true;
    drill->view = "tree";
    drill->frame = arena_format(drill->arena, "[%s]", strcmp(name, UNTAGGED) ? name : "untagged");
    return true;
}

/* The first tag that the pattern names, or NONE. A tag without weight has no row to be found in. */
static uint32_t find_tag(struct table *table, const struct tagger *tagger, struct patterns *pattern)
{
    uint32_t count = tagger_tag_count(tagger);
    const char **paths = arena_allocate(&table->arena, count, sizeof *paths);
    for (uint32_t id = 0; id < count; id++) {
        struct tag tag = tagger_tag(tagger, id);
        paths[id] = tag.parent == NONE
                        ? tag.name
                        : arena_format(&table->arena, "%s/%s", paths[tag.parent], tag.name);
        if (patterns_match(pattern, tag.name) || patterns_match(pattern, paths[id]))
            return id;
    }
    return NONE;
}

static void check_tag(struct table *table, const struct tagger *tagger, const char *text)
{
    const struct recording *recording = table->request.document->recording;
    struct patterns pattern = { 0 };
    struct error reported_by_table;
    patterns_add(&pattern, text, &reported_by_table);
    uint32_t tag = find_tag(table, tagger, &pattern);

    /* A hint adds levels that are named after modules, which no definition lists. */
    if (tag == NONE && !strchr(text, '/') && !patterns_match(&pattern, UNTAGGED))
        warn(&table->blind_spots, WARNING_INCOMPLETE,
             "no tag is called '%s'; --tags FILE defines others", text);
    else if (tag != NONE && recording && event_stats_has(&recording->stats, KIND_THREAD_SAMPLE) &&
             tagger_needs_native_frames(tagger, tag))
        warn_file(&table->blind_spots, WARNING_INCOMPLETE, recording->label,
                  "the tag %s needs native frames, which the runtime's sampler does not record; "
                  "gate on `regions` instead",
                  tagger_tag(tagger, tag).name);
    patterns_free(&pattern);
}

static void conclude(struct table *table, struct gates gates)
{
    const struct tallies *tallies = table->state;
    struct texts rows = table->request.display.rows;
    /* A gate might fail if the weight of the unsure stacks belonged to its tag. */
    bool could_fail = false;
    if (gates.count == 0)
        return;
    for (size_t i = 0; i < rows.count; i++)
        check_tag(table, tallies->tagger, rows.items[i]);
    for (const struct gate *gate = gates.items; gate < gates.items + gates.count; gate++) {
        if (gate_pattern(gate))
            check_tag(table, tallies->tagger, gate_pattern(gate));
        could_fail |= gate->type != COLUMN_WEIGHT ||
                      (gate->if_greater && gate_holds_for(gate, gate->largest + tallies->unsure));
    }
    warn_of_unsure_stacks(table, could_fail ? WARNING_INCOMPLETE : WARNING_PLAIN);
}

static void release(void *state)
{
    struct tallies *tallies = state;
    tagger_free(tallies->tagger);
    ARRAY_FREE(tallies->list);
    ARRAY_FREE(tallies->rows);
    map_free(&tallies->first_child);
    result_free(tallies->result);
}

const struct table_type tags_table = {
    .name = "tags",
    .summary = "weight by WPA stack tag, or by JIT, GC, loader, exceptions, locks and I/O",
    .examples = "stackdive tags app.nettrace\n"
                "stackdive tags start.etl --tags PowerShell.stacktags --process pwsh\n"
                "stackdive tags app.etl GC --fail-if 'total > 10%'\n",
    .words = WORDS_ROWS,
    .options = TIMED_OPTIONS | OPTIONS_STACKS | OPTIONS_TAGS,
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .state_size = sizeof(struct tallies),
    .build = build,
    .cell = cell,
    .release = release,
    .parent = parent,
    .traits = traits,
    .drill = drill,
    .conclude = conclude,
    .view.hints = "Enter its stacks  Space fold  f filter  t time  p process  / search",
};
