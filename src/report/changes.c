#include "report/changes.h"

#include "base/number.h"
#include "tables/stack_rows.h"

#include <math.h>

/* The cells of a row. A table leaves out those that it has no use for. */
enum field {
    FIELD_DEPTH,
    FIELD_NAME,
    FIELD_BEFORE,
    FIELD_AFTER,
    FIELD_DELTA,
    FIELD_SPREAD,
    FIELD_NOISE,
    FIELD_CHANGE,
    FIELD_COUNT_BEFORE,
    FIELD_COUNT_AFTER,
    FIELD_SHOWN_NAME,
    FIELDS,
};

void comparison_scales(const struct comparison *comparison, const struct display *display,
                       double *scales)
{
    for (size_t run = 0; run < run_count(comparison->sides); run++)
        scales[run] = diff_scale(comparison->whole[run], display->normalize);
}

void comparison_totals(const struct comparison *comparison, const struct display *display,
                       double *totals)
{
    comparison_scales(comparison, display, totals);
    for (size_t run = 0; run < run_count(comparison->sides); run++)
        totals[run] *= comparison->shown[run];
}

static bool has_repeats(const struct comparison *comparison)
{
    return run_count(comparison->sides) > 2;
}

static const char *heading_of(struct report_run *run, const struct comparison *comparison)
{
    struct estimate total =
        estimate_tested(comparison->shown, comparison->shown, comparison->sides);
    const char *heading = arena_format(&run->arena, "%s: %s%s before, %s after",
                                       comparison->subject, number_short(total.before).text,
                                       unit_after(&run->arena, total.before, comparison->unit),
                                       number_short(total.after).text);

    if (total.before > 0)
        heading = arena_format(&run->arena, "%s (%+.1f%%%s)", heading,
                               100 * total.delta / total.before, total.is_noise ? ", noise" : "");
    return run->options->display.normalize
               ? arena_format(&run->arena, "%s; rows are in percent", heading)
               : heading;
}

/* `unused` has a bit for each field to leave out. */
static bool begin_table(struct report_run *run, const struct comparison *comparison,
                        unsigned unused, struct error *error)
{
    const struct display *display = &run->options->display;
    struct column columns[FIELDS] = {
        [FIELD_DEPTH] = { "depth", "Depth", COLUMN_ID, 0, 0 },
        [FIELD_NAME] = { "name", NULL, COLUMN_TEXT, 0, IS_NAME },
        [FIELD_BEFORE] = { "before", "Before", COLUMN_WEIGHT, 0, 0 },
        [FIELD_AFTER] = { "after", "After", COLUMN_WEIGHT, 0, 0 },
        [FIELD_DELTA] = { "delta", "Delta", COLUMN_DELTA, 0, 0 },
        [FIELD_SPREAD] = { "spread", "Spread", COLUMN_WEIGHT, 0, 0 },
        [FIELD_NOISE] = { "noise", NULL, COLUMN_BOOL, 0, 0 },
        [FIELD_CHANGE] = { NULL, "Change", COLUMN_TEXT, 0, 0 },
        [FIELD_COUNT_BEFORE] = { "count_before", "Count before", COLUMN_COUNT, 0, 0 },
        [FIELD_COUNT_AFTER] = { "count_after", "Count after", COLUMN_COUNT, 0, 0 },
        [FIELD_SHOWN_NAME] = { NULL, "Name", COLUMN_TEXT, 0, 0 },
    };
    double totals[2 * MOST_RUNS];

    comparison_totals(comparison, display, totals);
    struct table_layout layout = {
        .columns = columns,
        .column_count = FIELDS,
        .heading = heading_of(run, comparison),
        .unit = display->normalize ? "percent" : comparison->unit,
        .total = estimate_of(totals, comparison->sides).after,
        .gate_total =
            display->normalize ? 100 : estimate_of(comparison->whole, comparison->sides).before,
        .default_limit = display->as_tree ? 0 : DEFAULT_ROW_LIMIT,
    };

    if (!has_repeats(comparison))
        unused |=
            1U << FIELD_SPREAD | 1U << FIELD_NOISE | (display->as_tree ? 1U << FIELD_CHANGE : 0);
    for (unsigned field = 0; field < FIELDS; field++)
        if (unused >> field & 1)
            columns[field].key = columns[field].title = NULL;
    return printer_begin(run->printer, &layout, error);
}

static const char *relative_change(const struct estimate *weight, char text[static 32])
{
    if (weight->delta == 0 || weight->is_noise)
        return weight->is_noise ? "noise" : "";
    if (weight->before == 0 || weight->after == 0)
        return weight->before == 0 ? "new" : "gone";
    snprintf(text, 32, "%+.0f%%", 100 * weight->delta / fabs(weight->before));
    return text;
}

/* Fills in the cells that every row has. Returns false once the output is closed. */
static bool add_row(struct report_run *run, struct cell cells[static FIELDS],
                    const struct estimate *weight, bool is_shown)
{
    struct cell no_change = cell_number(0);
    char relative[32];

    cells[FIELD_SHOWN_NAME] = cells[FIELD_NAME];
    cells[FIELD_BEFORE] = cell_number(weight->before);
    cells[FIELD_AFTER] = cell_number(weight->after);
    cells[FIELD_DELTA] = cell_number(weight->delta);
    cells[FIELD_SPREAD] = cell_number(weight->spread);
    cells[FIELD_NOISE] = cell_text(weight->is_noise ? "true" : "false");
    cells[FIELD_CHANGE] = cell_text(relative_change(weight, relative));
    /* A gate judges noise as no change at all. */
    cells[FIELD_DELTA].members = &no_change;
    cells[FIELD_DELTA].member_count = weight->is_noise;
    if (!is_shown)
        printer_add_hidden(run->printer, cells);
    return !is_shown || printer_add(run->printer, cells);
}

static void note_repeats(struct report_run *run, const struct comparison *comparison)
{
    if (has_repeats(comparison))
        printer_note(run->printer,
                     "medians of %zu run%s before and %zu after; a gate takes noise for no change",
                     comparison->sides.before, plural((double)comparison->sides.before),
                     comparison->sides.after);
}

/* A list has the largest changes first, and noise after all that really changed. */

static int largest_first(const void *first, const void *second)
{
    const struct change *a = first, *b = second;
    double a_delta = a->weight.delta, b_delta = b->weight.delta;

    if (a->weight.is_noise != b->weight.is_noise && a_delta != 0 && b_delta != 0)
        return COMPARE(a->weight.is_noise, b->weight.is_noise);
    if (fabs(a_delta) != fabs(b_delta))
        return COMPARE(fabs(b_delta), fabs(a_delta));
    if (a_delta != b_delta)
        return COMPARE(b_delta, a_delta);
    /* Of equal changes, that of the lighter row is nearer to the cause. */
    return a->weight.after != b->weight.after ? COMPARE(a->weight.after, b->weight.after)
                                              : strcmp(a->name, b->name);
}

static bool add_change(struct report_run *run, const struct changes *changes,
                       const struct change *row, bool is_shown)
{
    struct arena arena = { 0 };
    struct cell cells[FIELDS] = { [FIELD_NAME] = cell_text(row->name),
                                  [FIELD_COUNT_BEFORE] = cell_number(row->count_before),
                                  [FIELD_COUNT_AFTER] = cell_number(row->count_after) };

    cells[FIELD_NAME].other_name = row->other_name;
    if (changes->frames)
        cells[FIELD_NAME] =
            cell_frame(&run->options->display, frames_get(changes->frames, row->frame), &arena);
    bool is_open = add_row(run, cells, &row->weight, is_shown);
    arena_free(&arena);
    return is_open;
}

static void add_changes(struct report_run *run, const struct changes *changes)
{
    bool shows_all = run->options->display.unlimited || run->options->display.rows.count > 0;
    size_t unchanged = 0;

    for (size_t i = 0; i < changes->rows.count; i++) {
        const struct change *row = &changes->rows.items[i];
        bool is_shown =
            shows_all || row->weight.delta != 0 || row->count_before != row->count_after;

        unchanged += !is_shown;
        if (is_shown && printer_is_full(run->printer))
            printer_skip(run->printer, 1);
        else if ((is_shown || printer_gates(run->printer).count) &&
                 !add_change(run, changes, row, is_shown))
            break;
    }
    if (unchanged > 0)
        printer_note(run->printer, "%s row%s did not change; --unlimited shows %s",
                     number_grouped((double)unchanged, 0).text, plural((double)unchanged),
                     unchanged == 1 ? "it" : "them");
}

bool changes_write(struct report_run *run, const struct comparison *comparison,
                   struct changes *changes, struct error *error)
{
    unsigned counts = 1U << FIELD_COUNT_BEFORE | 1U << FIELD_COUNT_AFTER;

    if (!begin_table(run, comparison, 1U << FIELD_DEPTH | (changes->has_counts ? 0 : counts),
                     error))
        return false;
    ARRAY_SORT(changes->rows, largest_first);
    note_repeats(run, comparison);
    add_changes(run, changes);
    return true;
}

/* A tree has the paths that lead to what changed. */

#define DEFAULT_MIN_PERCENT 1.0

enum { MAX_INDENT = 24 };

struct tree_view {
    const struct diff *diff;
    double *const *weights;
    double totals[2 * MOST_RUNS];
    uint32_t *depths;
    bool *is_shown;
    uint32_t *indents;
};

static struct estimate estimate_node(const struct tree_view *view, uint32_t node)
{
    double values[2 * MOST_RUNS];

    diff_read_node(view->weights, view->diff->sides, node, values);
    return estimate_tested(values, view->totals, view->diff->sides);
}

/* A row is shown when it, or one below it, changed by enough. */
static void choose_rows(struct tree_view *view, const struct options *options)
{
    const struct tree *tree = &view->diff->tree;
    double percent = options->display.min_percent.is_set ? options->display.min_percent.value
                     : options->display.unlimited        ? 0
                                                         : DEFAULT_MIN_PERCENT;
    struct estimate total = estimate_of(view->totals, view->diff->sides);
    double least = MAX(total.before, total.after) * percent / 100;
    bool shows_all = percent == 0 || options->display.rows.count > 0;

    for (uint32_t node = tree->count; node-- > 1;) {
        double change = fabs(estimate_node(view, node).delta);

        view->is_shown[node] |= shows_all || (change > 0 && change >= least);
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
        struct cell cells[FIELDS] = {
            [FIELD_DEPTH] = cell_integer(view->depths[node]), [FIELD_NAME] = name
        };
        struct estimate weight = estimate_node(view, node);
        if (!add_row(run, cells, &weight, view->is_shown[node]))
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

bool changes_write_tree(struct report_run *run, const struct comparison *comparison,
                        const struct diff *diff, double *const *weights, struct error *error)
{
    if (!begin_table(run, comparison, 1U << FIELD_COUNT_BEFORE | 1U << FIELD_COUNT_AFTER, error))
        return false;
    struct tree_view view = {
        .diff = diff,
        .weights = weights,
        .depths = tree_depths(&diff->tree),
        .is_shown = allocate(diff->tree.count, sizeof(bool)),
        .indents = allocate(diff->tree.count, sizeof(uint32_t)),
    };
    comparison_totals(comparison, &run->options->display, view.totals);
    choose_rows(&view, run->options);
    choose_indents(&view);
    note_repeats(run, comparison);
    add_tree_rows(run, &view);
    free(view.depths);
    free(view.is_shown);
    free(view.indents);
    return true;
}
