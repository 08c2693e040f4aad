/* `diff`: what changed between two traces, by name, as a tree, by region or by exception. */
#include "query/diff/diff.h"
#include "base/number.h"
#include "query/exceptions/exceptions.h"
#include "query/filter/matcher.h"
#include "query/filter/region_filter.h"
#include "query/top.h"
#include "report/report.h"
#include "tables/regions.h"
#include "tables/stack_rows.h"

#include <math.h>

/* The two sides' totals before frame filters, and how weights become the table's numbers. */
struct comparison {
    const char *subject; /* for the heading: "cpu by self weight" */
    const char *unit;
    double whole_before, whole_after;
    double shown_before, shown_after; /* the totals that are left after filters */
};

struct change {
    const char *name;
    const char *other_name; /* as in struct cell */
    uint32_t frame; /* in `changes.frames`, if there are any */
    double before, after; /* already scaled */
    double count_before, count_after;
};

struct changes {
    ARRAY(struct change) rows;
    const struct frames *frames; /* NULL when the names are not frames */
    bool has_counts;
};

/* Sums of the same weights in another order differ by less than this share. */
#define ROUNDING 1e-11

/* Multiplies a weight of the side with this `whole`: by 1, or under --normalize to a percentage. */
static double comparison_scale(const struct options *options, double whole)
{
    return !options->display.normalize ? 1 : whole != 0 ? 100 / whole : 0;
}

/* Returns `after` less `before`, which is 0 where only rounding sets them apart. */
static double change_between(double before, double after)
{
    return fabs(after - before) > ROUNDING * MAX(fabs(before), fabs(after)) ? after - before : 0;
}

static const char *heading_of(struct report_run *run, const struct comparison *comparison)
{
    double before = comparison->shown_before, after = comparison->shown_after;
    const char *heading = arena_format(
        &run->arena, "%s: %s%s before, %s after", comparison->subject, number_short(before).text,
        unit_after(&run->arena, before, comparison->unit), number_short(after).text);

    if (before > 0)
        heading = arena_format(&run->arena, "%s (%+.1f%%)", heading,
                               100 * change_between(before, after) / before);
    return run->options->display.normalize
               ? arena_format(&run->arena, "%s; rows are in percent", heading)
               : heading;
}

static struct table_layout comparison_layout(struct report_run *run,
                                             const struct comparison *comparison,
                                             const struct column *columns, size_t column_count)
{
    const struct options *options = run->options;

    return (struct table_layout){
        .columns = columns,
        .column_count = column_count,
        .heading = heading_of(run, comparison),
        .unit = options->display.normalize ? "percent" : comparison->unit,
        .total = comparison->shown_after * comparison_scale(options, comparison->whole_after),
        .gate_total = options->display.normalize ? 100 : comparison->whole_before,
    };
}

static int largest_first(const void *first, const void *second)
{
    const struct change *a = first, *b = second;
    double a_delta = change_between(a->before, a->after);
    double b_delta = change_between(b->before, b->after);

    if (fabs(a_delta) != fabs(b_delta))
        return COMPARE(fabs(b_delta), fabs(a_delta));
    if (a_delta != b_delta)
        return COMPARE(b_delta, a_delta);
    /* Of equal changes, that of the lighter row is nearer to the cause. */
    return a->after != b->after ? COMPARE(a->after, b->after) : strcmp(a->name, b->name);
}

static const char *relative_change(const struct change *row, char text[static 32])
{
    if (change_between(row->before, row->after) == 0)
        return "";
    if (row->before == 0 || row->after == 0)
        return row->before == 0 ? "new" : "gone";
    snprintf(text, 32, "%+.0f%%", 100 * (row->after - row->before) / fabs(row->before));
    return text;
}

/* Returns false once the output is closed. */
static bool add_change(struct report_run *run, const struct changes *changes,
                       const struct change *row, bool is_shown)
{
    struct arena arena = { 0 };
    struct cell name = cell_text(row->name);
    char relative[32];

    name.other_name = row->other_name;
    if (changes->frames)
        name = cell_frame(&run->options->display, frames_get(changes->frames, row->frame), &arena);
    struct cell cells[] = {
        name,
        cell_number(row->before),
        cell_number(row->after),
        cell_number(change_between(row->before, row->after)),
        cell_text(relative_change(row, relative)),
        cell_number(row->count_before),
        cell_number(row->count_after),
        name,
    };
    bool is_open = !is_shown || printer_add(run->printer, cells);
    if (!is_shown)
        printer_add_hidden(run->printer, cells);
    arena_free(&arena);
    return is_open;
}

static void add_changes(struct report_run *run, const struct changes *changes)
{
    bool shows_all = run->options->display.unlimited || run->options->display.rows.count > 0;
    size_t unchanged = 0;

    for (size_t i = 0; i < changes->rows.count; i++) {
        const struct change *row = &changes->rows.items[i];
        bool is_shown = shows_all || change_between(row->before, row->after) != 0 ||
                        row->count_before != row->count_after;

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

/* Sorts the rows and writes them. Those that did not change are shown only when asked for. */
static bool changes_write(struct report_run *run, const struct comparison *comparison,
                          struct changes *changes, struct error *error)
{
    bool counts = changes->has_counts;
    const struct column columns[] = {
        { "name", NULL, COLUMN_TEXT, 0, IS_NAME },
        { "before", "Before", COLUMN_WEIGHT, 0, 0 },
        { "after", "After", COLUMN_WEIGHT, 0, 0 },
        { "delta", "Delta", COLUMN_DELTA, 0, 0 },
        { NULL, "Change", COLUMN_TEXT, 0, 0 },
        { counts ? "count_before" : NULL, counts ? "Count before" : NULL, COLUMN_COUNT, 0, 0 },
        { counts ? "count_after" : NULL, counts ? "Count after" : NULL, COLUMN_COUNT, 0, 0 },
        { NULL, "Name", COLUMN_TEXT, 0, 0 },
    };
    struct table_layout layout = comparison_layout(run, comparison, columns, COUNT_OF(columns));

    layout.default_limit = DEFAULT_ROW_LIMIT;
    if (!printer_begin(run->printer, &layout, error))
        return false;
    ARRAY_SORT(changes->rows, largest_first);
    add_changes(run, changes);
    return true;
}

/* A frame that only one side has is what a diff is for, so that is no more than a note. */
static void add_one_sided(struct report_run *run, const char *side, const struct warning *warning)
{
    if (warning->topic == TOPIC_OTHER_EVENTS)
        return;
    warn(&run->warnings, warning->topic == TOPIC_UNMATCHED_PATTERN ? WARNING_NOTE : warning->kind,
         "%s: %s", side, warning->message);
}

/* Notes both sides' warnings, saying which side each is about unless both have it. */
static void add_warnings_of_both(struct report_run *run, const struct warnings *before,
                                 const struct warnings *after)
{
    for (size_t i = 0; i < before->list.count; i++)
        if (!warnings_have(after, &before->list.items[i]))
            add_one_sided(run, "before", &before->list.items[i]);
    for (size_t i = 0; i < after->list.count; i++) {
        const struct warning *warning = &after->list.items[i];
        if (warnings_have(before, warning))
            warnings_add(&run->warnings, warning);
        else
            add_one_sided(run, "after", warning);
    }
}

/* --tree shows the paths that lead to what changed. */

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

static bool diff_tree_write(struct report_run *run, const struct comparison *comparison,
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

/* --by regions and --by exceptions compare events rather than stacks. */

enum side { BEFORE, AFTER, SIDES };

/* Rows that are found again by name. */
struct named_changes {
    struct changes changes;
    struct intern names;
};

static struct change *change_for(struct named_changes *named, const char *name)
{
    uint32_t row = intern_add(&named->names, bytes_of_text(name));

    if (row == named->changes.rows.count)
        ARRAY_PUSH(named->changes.rows,
                   (struct change){ .name = name, .other_name = cell_type(name).other_name });
    return &named->changes.rows.items[row];
}

static void named_changes_free(struct named_changes *named)
{
    ARRAY_FREE(named->changes.rows);
    intern_free(&named->names);
}

static struct document *document_of(const struct report_run *run, enum side side)
{
    return side == BEFORE ? run->request->baseline : run->document;
}

/* Both sides have the same definitions, and a path need not be unique, so rows join by place. */
static bool write_regions(struct report_run *run, struct regions *const sides[SIDES],
                          struct error *error)
{
    double before_ms = sides[BEFORE]->duration_ms, after_ms = sides[AFTER]->duration_ms;
    struct comparison comparison = {
        "regions, by summed duration; whole trace", "ms", before_ms, after_ms, before_ms, after_ms,
    };
    struct changes changes = { .has_counts = true };

    for (size_t i = 0; i < MIN(sides[BEFORE]->count, sides[AFTER]->count); i++) {
        const struct region_figures *before = &sides[BEFORE]->items[i].figures;
        const struct region_figures *after = &sides[AFTER]->items[i].figures;

        ARRAY_PUSH(changes.rows,
                   (struct change){
                       .name = sides[AFTER]->items[i].path,
                       .other_name = sides[AFTER]->items[i].label,
                       .before = before->sum_ms * comparison_scale(run->options, before_ms),
                       .after = after->sum_ms * comparison_scale(run->options, after_ms),
                       .count_before = (double)before->count,
                       .count_after = (double)after->count,
                   });
    }
    add_warnings_of_both(run, &sides[BEFORE]->warnings, &sides[AFTER]->warnings);
    bool ok = changes_write(run, &comparison, &changes, error);
    for (enum side side = BEFORE; ok && side < SIDES; side++) {
        struct region_check check = { document_of(run, side), sides[side],
                                      printer_gates(run->printer), &run->blind_spots };
        run->has_no_data |= !find_missing_regions(&check, run->options->display.rows, false);
    }
    ARRAY_FREE(changes.rows);
    return ok;
}

static bool diff_regions(struct report_run *run, struct error *error)
{
    struct regions *sides[SIDES] = { 0 };
    bool ok = true;

    for (enum side side = BEFORE; ok && side < SIDES; side++)
        ok = (sides[side] = query_regions(document_of(run, side), &run->options->query,
                                          run->progress, error)) != NULL;
    ok = ok && write_regions(run, sides, error);
    for (enum side side = BEFORE; side < SIDES && sides[side]; side++)
        regions_free(sides[side]);
    return ok;
}

static bool write_exceptions(struct report_run *run, const struct exception_list sides[SIDES],
                             struct error *error)
{
    struct comparison comparison = {
        .subject = "exceptions, by type",
        .unit = "count",
        .whole_before = (double)sides[BEFORE].unfiltered_count,
        .whole_after = (double)sides[AFTER].unfiltered_count,
        .shown_before = (double)sides[BEFORE].rows.count,
        .shown_after = (double)sides[AFTER].rows.count,
    };
    struct named_changes named = { 0 };

    run->stacks = STACKS_OF_EXCEPTIONS;
    for (enum side side = BEFORE; side < SIDES; side++) {
        for (size_t i = 0; i < sides[side].rows.count; i++) {
            const char *type = sides[side].rows.items[i].type;
            struct change *change = change_for(&named, type ? type : "(unknown type)");
            *(side == BEFORE ? &change->before : &change->after) += 1;
        }
    }
    for (size_t i = 0; i < named.changes.rows.count; i++) {
        named.changes.rows.items[i].before *=
            comparison_scale(run->options, comparison.whole_before);
        named.changes.rows.items[i].after *= comparison_scale(run->options, comparison.whole_after);
    }
    add_warnings_of_both(run, &sides[BEFORE].warnings, &sides[AFTER].warnings);
    bool ok = changes_write(run, &comparison, &named.changes, error);
    named_changes_free(&named);
    return ok;
}

static bool diff_exceptions(struct report_run *run, struct error *error)
{
    struct exception_list sides[SIDES] = { 0 };
    bool ok = true;

    for (enum side side = BEFORE; ok && side < SIDES; side++)
        ok = exceptions_select(document_of(run, side), &run->options->query, &sides[side],
                               run->progress, error);
    ok = ok && write_exceptions(run, sides, error);
    exception_list_free(&sides[BEFORE]);
    exception_list_free(&sides[AFTER]);
    return ok;
}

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

static bool write_results(struct report_run *run, const struct result *before,
                          const struct result *after, struct error *error)
{
    const struct options *options = run->options;
    bool by_total =
        options->display.by ? strcmp(options->display.by, "total") == 0 : options->display.as_tree;
    struct comparison comparison = {
        .subject =
            arena_format(&run->arena, "%s, by %s", after->source, by_total ? "total" : "self"),
        .unit = after->unit,
        .whole_before = before->source_total,
        .whole_after = after->source_total,
        .shown_before = before->tree.total[0],
        .shown_after = after->tree.total[0],
    };
    struct diff diff = diff_of(&before->tree, comparison_scale(options, before->source_total),
                               &after->tree, comparison_scale(options, after->source_total));
    struct changes changes = { 0 };

    add_warnings_of_both(run, &before->warnings, &after->warnings);
    report_judge_stacks(run, run->request->baseline, before);
    report_judge_stacks(run, run->document, after);
    if (!options->display.as_tree)
        changes = changes_by_name(&diff, by_total, options->display.rows.count > 0);
    bool ok = options->display.as_tree ? diff_tree_write(run, &comparison, &diff, by_total, error)
                                       : changes_write(run, &comparison, &changes, error);
    if (ok && (before->idle_hidden > 0 || after->idle_hidden > 0))
        printer_note(run->printer, "idle time is left out: %s %s before, %s after; --idle shows it",
                     number_short(before->idle_hidden).text, after->unit,
                     number_short(after->idle_hidden).text);
    ARRAY_FREE(changes.rows);
    diff_free(&diff);
    return ok;
}

static bool diff_stacks(struct report_run *run, struct error *error)
{
    struct result *after =
        query_run(run->document, &run->options->query, NULL, run->progress, error);
    struct result *before =
        after ? diff_run_baseline(run->request->baseline, run->document, &run->options->query,
                                  after, run->progress, error)
              : NULL;
    bool ok = before && write_results(run, before, after, error);

    result_free(before);
    result_free(after);
    return ok;
}

static bool run_diff(struct report_run *run, struct error *error)
{
    enum { BY_SELF, BY_TOTAL, BY_REGIONS, BY_EXCEPTIONS };
    static const char *const orders[] = { "self", "total", "regions", "exceptions", NULL };
    unsigned key;

    if (!choose_order(&run->options->display, orders, &key, error))
        return false;
    if (key == BY_SELF || key == BY_TOTAL)
        return diff_stacks(run, error);
    if (run->options->display.as_tree)
        return FAIL(error, ERROR_USAGE, "--tree compares stacks, so it cannot go with --by %s",
                    run->options->display.by);
    return key == BY_REGIONS ? diff_regions(run, error) : diff_exceptions(run, error);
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
    .options = TREE_OPTIONS | OPTIONS_EXCEPTIONS | OPTIONS_DEPTH | OPTIONS_MIN_PERCENT |
               OPTIONS_BY | OPTIONS_DIFF | OPTIONS_ROWS,
    .compares = true,
    .run = run_diff,
};
