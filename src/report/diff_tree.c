#include "report/diff_tree.h"

#include "base/number.h"
#include "tables/stack_rows.h"

#include <math.h>

#define DEFAULT_MIN_PERCENT 1.0

enum { MAX_INDENT = 24 };

struct tree_view {
    const struct diff *diff;
    const double *before, *after;
    uint32_t *depths;
    bool *is_shown;
    uint32_t *indents;
};

/* A row is shown when it, or one below it, changed by enough. */
static void choose_rows(struct tree_view *view, const struct options *options, double whole)
{
    const struct tree *tree = &view->diff->tree;
    double percent = options->display.min_percent.is_set ? options->display.min_percent.value
                     : options->display.unlimited        ? 0
                                                         : DEFAULT_MIN_PERCENT;
    bool shows_all = percent == 0 || options->display.rows.count > 0;

    for (uint32_t node = tree->count; node-- > 1;) {
        double change = fabs(change_between(view->before[node], view->after[node]));

        view->is_shown[node] |= shows_all || (change > 0 && change >= whole * percent / 100);
        view->is_shown[tree->parent[node]] |= view->is_shown[node];
        if (options->display.depth.is_set && view->depths[node] > options->display.depth.value)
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
    struct buffer guide = { 0 };
    struct arena arena = { 0 };
    uint32_t hidden = 0;

    for (uint32_t node = 1; node < tree->count; node++) {
        hidden += !view->is_shown[node];
        if (!view->is_shown[node] && !printer_gates(run->printer).count)
            continue;
        arena_free(&arena);
        struct cell name = cell_frame(&run->options->display,
                                      frames_get(&tree->frames, tree->frame[node]), &arena);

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
            printer_add_hidden(run->printer, cells);
        else if (!printer_add(run->printer, cells))
            break;
    }
    if (hidden > 0)
        printer_note(run->printer, "%s row%s left out; %s shows more",
                     number_grouped(hidden, 0).text, plural(hidden),
                     run->options->display.depth.is_set         ? "--depth N or --min-percent N"
                     : run->options->display.min_percent.is_set ? "--min-percent N"
                                                                : "--min-percent N or --unlimited");
    arena_free(&arena);
    buffer_free(&guide);
}

bool diff_tree_write(struct report_run *run, const struct comparison *comparison,
                     const struct diff *diff, bool by_total, struct error *error)
{
    static const struct column columns[] = {
        { "depth", "Depth", COLUMN_ID, 0, 0 },       { "name", NULL, COLUMN_TEXT, 0, IS_NAME },
        { "before", "Before", COLUMN_WEIGHT, 0, 0 }, { "after", "After", COLUMN_WEIGHT, 0, 0 },
        { "delta", "Delta", COLUMN_DELTA, 0, 0 },    { NULL, "Name", COLUMN_TEXT, 0, 0 },
    };
    struct table_layout layout = comparison_layout(run, comparison, columns, COUNT_OF(columns));

    if (!printer_begin(run->printer, &layout, error))
        return false;
    struct tree_view view = {
        .diff = diff,
        .before = by_total ? diff->before_total : diff->before_self,
        .after = by_total ? diff->tree.total : diff->tree.self,
        .depths = tree_depths(&diff->tree),
        .is_shown = allocate(diff->tree.count, sizeof(bool)),
        .indents = allocate(diff->tree.count, sizeof(uint32_t)),
    };
    choose_rows(&view, run->options, MAX(diff->before_total[0], diff->tree.total[0]));
    choose_indents(&view);
    add_tree_rows(run, &view);
    free(view.depths);
    free(view.is_shown);
    free(view.indents);
    return true;
}
