/* `diff`: what changed between two traces, by name or as a tree. */
#include "query/diff.h"
#include "base/number.h"
#include "query/top.h"
#include "report/diff_events.h"
#include "report/diff_table.h"

#include <math.h>

#define DEFAULT_MIN_PERCENT 1.0

enum { MAX_INDENT = 24 };

static struct changes changes_by_name(const struct diff *diff, bool by_total, bool wants_empty)
{
    struct changes changes = { .frames = &diff->tree.frames };
    struct tree earlier = diff->tree;

    earlier.self = diff->before_self;
    earlier.total = diff->before_total;
    struct top sides[] = { top_of(&earlier), top_of(&diff->tree) };
    struct change *by_frame = allocate(frames_count(changes.frames), sizeof *by_frame);

    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        for (size_t i = 0; i < sides[side].rows.count; i++) {
            const struct top_row *row = &sides[side].rows.items[i];
            struct change *change = &by_frame[row->frame];

            change->name = row->name;
            change->frame = row->frame;
            *(side == 0 ? &change->before : &change->after) = by_total ? row->total : row->self;
        }
        top_free(&sides[side]);
    }
    for (uint32_t frame = 0; frame < frames_count(changes.frames); frame++) {
        const struct change *change = &by_frame[frame];
        if (change->name && (wants_empty || change->before != 0 || change->after != 0))
            ARRAY_PUSH(changes.rows, *change);
    }
    free(by_frame);
    return changes;
}

struct tree_view {
    const struct diff *diff;
    const double *before, *after;
    uint32_t *depths;
    bool *is_shown;
    uint32_t *indents;
};

/* A row is shown when it, or one below it, changed by enough. */
static void choose_rows(struct tree_view *view, const struct query *query, double whole)
{
    const struct tree *tree = &view->diff->tree;
    double percent = query->min_percent.is_set ? query->min_percent.value
                     : query->unlimited        ? 0
                                               : DEFAULT_MIN_PERCENT;
    bool shows_all = percent == 0 || query->rows.count > 0;

    for (uint32_t node = tree->count; node-- > 1;) {
        double change = fabs(change_between(view->before[node], view->after[node]));

        view->is_shown[node] |= shows_all || (change > 0 && change >= whole * percent / 100);
        view->is_shown[tree->parent[node]] |= view->is_shown[node];
        if (query->depth.is_set && view->depths[node] > query->depth.value)
            view->is_shown[node] = false;
    }
}

/* Real stacks are a hundred frames deep, so a chain without other branches does not indent. */
static void choose_indents(struct tree_view *view)
{
    const struct tree *tree = &view->diff->tree;
    uint32_t *children = allocate(tree->count, sizeof *children);

    for (uint32_t node = 1; node < tree->count; node++)
        children[tree->parent[node]] += view->is_shown[node];
    for (uint32_t node = 1; node < tree->count; node++) {
        uint32_t parent = tree->parent[node];
        if (parent != 0)
            view->indents[node] = view->indents[parent] +
                                  (children[parent] > 1 || children[tree->parent[parent]] > 1);
    }
    free(children);
}

static void add_tree_rows(struct report_run *run, const struct tree_view *view)
{
    const struct tree *tree = &view->diff->tree;
    struct buffer shown = { 0 }, guide = { 0 };
    uint32_t hidden = 0;

    for (uint32_t node = 1; node < tree->count; node++) {
        hidden += !view->is_shown[node];
        if (!view->is_shown[node] && !table_has_gates(run->table))
            continue;
        struct frame frame = frames_get(&tree->frames, tree->frame[node]);
        struct cell name = report_frame_cell(run->query, &frame, &shown);

        buffer_truncate(&guide, 0);
        buffer_repeat(&guide, "  ", MIN(view->indents[node], MAX_INDENT));
        name.guide = buffer_text(&guide);
        struct cell cells[] = {
            cell_integer(view->depths[node]),
            name,
            cell_number(view->before[node]),
            cell_number(view->after[node]),
            cell_number(change_between(view->before[node], view->after[node])),
            name,
        };
        if (!view->is_shown[node])
            table_add_hidden(run->table, cells);
        else if (!table_add(run->table, cells))
            break;
    }
    if (hidden > 0)
        table_note(run->table, "%s row%s left out; %s shows more", number_grouped(hidden, 0).text,
                   plural(hidden),
                   run->query->depth.is_set         ? "--depth N or --min-percent N"
                   : run->query->min_percent.is_set ? "--min-percent N"
                                                    : "--min-percent N or --unlimited");
    buffer_free(&shown);
    buffer_free(&guide);
}

static bool write_tree(struct report_run *run, const struct comparison *comparison,
                       const struct diff *diff, bool by_total, struct error *error)
{
    static const struct column columns[] = {
        { "depth", "Depth", COLUMN_ID, false },       { "name", NULL, COLUMN_TEXT, true },
        { "before", "Before", COLUMN_WEIGHT, false }, { "after", "After", COLUMN_WEIGHT, false },
        { "delta", "Delta", COLUMN_DELTA, false },    { NULL, "Name", COLUMN_TEXT, false },
    };
    struct table_layout layout = comparison_layout(run, comparison, columns, COUNT_OF(columns));

    if (!table_begin(run->table, &layout, error))
        return false;
    struct tree_view view = {
        .diff = diff,
        .before = by_total ? diff->before_total : diff->before_self,
        .after = by_total ? diff->tree.total : diff->tree.self,
        .depths = tree_depths(&diff->tree),
        .is_shown = allocate(diff->tree.count, sizeof(bool)),
        .indents = allocate(diff->tree.count, sizeof(uint32_t)),
    };
    choose_rows(&view, run->query, MAX(diff->before_total[0], diff->tree.total[0]));
    choose_indents(&view);
    add_tree_rows(run, &view);
    free(view.depths);
    free(view.is_shown);
    free(view.indents);
    return true;
}

static bool write_results(struct report_run *run, const struct result *before,
                          const struct result *after, struct error *error)
{
    const struct query *query = run->query;
    bool by_total = query->by ? strcmp(query->by, "total") == 0 : query->as_tree;
    struct comparison comparison = {
        .subject =
            arena_format(&run->arena, "%s, by %s", after->source, by_total ? "total" : "self"),
        .unit = after->unit,
        .whole_before = before->source_total,
        .whole_after = after->source_total,
        .shown_before = before->tree.total[0],
        .shown_after = after->tree.total[0],
    };
    struct diff diff = diff_of(&before->tree, comparison_scale(query, before->source_total),
                               &after->tree, comparison_scale(query, after->source_total));
    struct changes changes = { 0 };

    add_warnings_of_both(run, &before->warnings, &after->warnings);
    run->has_no_data =
        result_has_no_stacks(before, run->query) || result_has_no_stacks(after, run->query);
    if (!query->as_tree)
        changes = changes_by_name(&diff, by_total, query->rows.count > 0);
    bool ok = query->as_tree ? write_tree(run, &comparison, &diff, by_total, error)
                             : changes_write(run, &comparison, &changes, error);
    if (ok && (before->idle_hidden > 0 || after->idle_hidden > 0))
        table_note(run->table, "idle time is left out: %s %s before, %s after; --idle shows it",
                   number_short(before->idle_hidden).text, after->unit,
                   number_short(after->idle_hidden).text);
    ARRAY_FREE(changes.rows);
    diff_free(&diff);
    return ok;
}

static bool diff_stacks(struct report_run *run, struct error *error)
{
    struct result *after = query_run(run->document, run->query, NULL, run->progress, error);
    struct result *before =
        after ? diff_run_baseline(run->request->baseline, run->query, after, run->progress, error)
              : NULL;
    bool ok = before && write_results(run, before, after, error);

    result_free(before);
    result_free(after);
    return ok;
}

static bool run_diff(struct report_run *run, struct error *error)
{
    const char *by = run->query->by;

    if (!by || strcmp(by, "self") == 0 || strcmp(by, "total") == 0)
        return diff_stacks(run, error);
    if (strcmp(by, "regions") != 0 && strcmp(by, "exceptions") != 0)
        return FAIL(error, ERROR_USAGE,
                    "--by: '%s' is not one of self, total, regions or exceptions", by);
    if (run->query->as_tree)
        return FAIL(error, ERROR_USAGE, "--tree compares stacks, so it cannot go with --by %s", by);
    return strcmp(by, "regions") == 0 ? diff_regions(run, error) : diff_exceptions(run, error);
}

const struct report diff_report = {
    .name = "diff",
    .summary = "what changed between two traces, largest first",
    .examples = "stackdive diff before.nettrace after.nettrace --preset my-code\n"
                "stackdive diff before.etl after.etl --tree --normalize\n"
                "stackdive diff before.nettrace after.nettrace --by total --fail-if 'delta > 10%'\n"
                "stackdive diff before.nettrace after.nettrace --by regions\n"
                "stackdive diff before.nettrace after.nettrace --by exceptions\n",
    .words = WORDS_INCLUDE,
    .compares = true,
    .run = run_diff,
};
