/*
 * `diff`: what changed between two traces, or two folders of runs, by name, as a tree, by region or
 * by exception.
 */
#include "base/number.h"
#include "base/text.h"
#include "query/exceptions/exceptions.h"
#include "query/filter/region_filter.h"
#include "query/top.h"
#include "report/changes.h"
#include "tables/regions.h"

static size_t count_runs(const struct report_run *run)
{
    return run_count(run->request->sides);
}

/* Returns the side of a run, or its file where the side has several. */
static const char *name_of_run(const struct report_run *run, size_t index)
{
    struct sides sides = run->request->sides;

    if ((index < sides.before ? sides.before : sides.after) > 1)
        return input_name(run->request->runs[index]->input);
    return index < sides.before ? "before" : "after";
}

static bool all_have(const struct warnings *const *lists, size_t count,
                     const struct warning *warning)
{
    for (size_t i = 0; i < count; i++)
        if (!warnings_have(lists[i], warning))
            return false;
    return true;
}

/*
 * Notes the warnings of every run, and says which run each is about unless all have it. A frame
 * that only some runs have is what a diff is for, so that is no more than a note.
 */
static void add_warnings_of_runs(struct report_run *run, const struct warnings *const *lists)
{
    for (size_t index = 0; index < count_runs(run); index++) {
        for (size_t i = 0; i < lists[index]->list.count; i++) {
            const struct warning *warning = &lists[index]->list.items[i];
            if (all_have(lists, count_runs(run), warning)) {
                if (index + 1 == count_runs(run))
                    warnings_add(&run->warnings, warning);
            } else if (warning->topic == TOPIC_FILE && count_runs(run) > 2) {
                warnings_add(&run->warnings, warning);
            } else if (warning->topic != TOPIC_OTHER_EVENTS) {
                warn(&run->warnings,
                     warning->topic == TOPIC_UNMATCHED_PATTERN ? WARNING_NOTE : warning->kind,
                     "%s: %s", name_of_run(run, index), warning->message);
            }
        }
    }
}

/* --by regions and --by exceptions compare events rather than stacks. */

/* All runs have the same definitions, and a path need not be unique, so rows join by place. */
static struct changes changes_by_region(struct regions *const *regions,
                                        const struct comparison *comparison,
                                        const struct display *display)
{
    struct changes changes = { .has_counts = true };
    size_t runs = run_count(comparison->sides), count = SIZE_MAX;
    double scales[2 * MOST_RUNS], totals[2 * MOST_RUNS], sums[2 * MOST_RUNS], counts[2 * MOST_RUNS];

    comparison_totals(comparison, display, totals);
    comparison_scales(comparison, display, scales);
    for (size_t i = 0; i < runs; i++)
        count = MIN(count, regions[i]->count);
    for (size_t row = 0; row < count; row++) {
        for (size_t i = 0; i < runs; i++) {
            sums[i] = regions[i]->items[row].figures.sum_ms * scales[i];
            counts[i] = (double)regions[i]->items[row].figures.count;
        }
        struct estimate instances = estimate_of(counts, comparison->sides);
        ARRAY_PUSH(changes.rows, (struct change){
                                     .name = regions[runs - 1]->items[row].path,
                                     .other_name = regions[runs - 1]->items[row].label,
                                     .weight = estimate_tested(sums, totals, comparison->sides),
                                     .count_before = instances.before,
                                     .count_after = instances.after,
                                 });
    }
    return changes;
}

static bool write_regions(struct report_run *run, struct regions *const *regions,
                          struct error *error)
{
    struct comparison comparison = { .subject = "regions, by summed duration; whole trace",
                                     .unit = "ms",
                                     .sides = run->request->sides };
    const struct warnings *warnings[2 * MOST_RUNS];

    for (size_t i = 0; i < count_runs(run); i++) {
        comparison.whole[i] = comparison.shown[i] = regions[i]->duration_ms;
        warnings[i] = &regions[i]->warnings;
    }
    add_warnings_of_runs(run, warnings);
    struct changes changes = changes_by_region(regions, &comparison, &run->options->display);
    bool ok = changes_write(run, &comparison, &changes, error);
    for (size_t i = 0; ok && i < count_runs(run); i++) {
        struct region_check check = { run->request->runs[i], regions[i],
                                      printer_gates(run->printer), &run->blind_spots };
        run->has_no_data |= !find_missing_regions(&check, run->options->display.rows, false);
    }
    ARRAY_FREE(changes.rows);
    return ok;
}

static bool diff_regions(struct report_run *run, struct error *error)
{
    struct regions *regions[2 * MOST_RUNS];
    size_t found = 0;

    while (found < count_runs(run) &&
           (regions[found] = query_regions(run->request->runs[found], &run->options->query,
                                           run->progress, error)))
        found++;
    bool ok = found == count_runs(run) && write_regions(run, regions, error);
    while (found > 0)
        regions_free(regions[--found]);
    return ok;
}

/* Returns the row of a type, which it adds if it is new. */
static size_t row_of_type(struct changes *changes, struct intern *types, const char *type)
{
    const char *name = type ? type : "(unknown type)";
    size_t row = intern_add(types, bytes_of_text(name));

    if (row == changes->rows.count)
        ARRAY_PUSH(changes->rows,
                   (struct change){ .name = name, .other_name = type_without_namespace(name) });
    return row;
}

static struct changes changes_by_type(const struct exception_list *lists,
                                      const struct comparison *comparison,
                                      const struct display *display)
{
    struct changes changes = { 0 };
    struct intern types = { 0 };
    size_t runs = run_count(comparison->sides);
    double scales[2 * MOST_RUNS], totals[2 * MOST_RUNS];

    comparison_scales(comparison, display, scales);
    comparison_totals(comparison, display, totals);
    for (size_t index = 0; index < runs; index++)
        for (size_t i = 0; i < lists[index].rows.count; i++)
            row_of_type(&changes, &types, lists[index].rows.items[i].type);
    double *counts = allocate(changes.rows.count * runs, sizeof *counts); /* by type, then by run */
    for (size_t index = 0; index < runs; index++)
        for (size_t i = 0; i < lists[index].rows.count; i++)
            counts[row_of_type(&changes, &types, lists[index].rows.items[i].type) * runs + index] +=
                scales[index];
    for (size_t row = 0; row < changes.rows.count; row++)
        changes.rows.items[row].weight =
            estimate_tested(&counts[row * runs], totals, comparison->sides);
    free(counts);
    intern_free(&types);
    return changes;
}

static bool write_exceptions(struct report_run *run, const struct exception_list *lists,
                             struct error *error)
{
    struct comparison comparison = { .subject = "exceptions, by type",
                                     .unit = "count",
                                     .sides = run->request->sides };
    const struct warnings *warnings[2 * MOST_RUNS];

    for (size_t i = 0; i < count_runs(run); i++) {
        comparison.whole[i] = (double)lists[i].unfiltered_count;
        comparison.shown[i] = (double)lists[i].rows.count;
        warnings[i] = &lists[i].warnings;
    }
    run->stacks = STACKS_OF_EXCEPTIONS;
    add_warnings_of_runs(run, warnings);
    struct changes changes = changes_by_type(lists, &comparison, &run->options->display);
    bool ok = changes_write(run, &comparison, &changes, error);
    ARRAY_FREE(changes.rows);
    return ok;
}

static bool diff_exceptions(struct report_run *run, struct error *error)
{
    struct exception_list *lists = allocate(count_runs(run), sizeof *lists);
    bool ok = true;

    for (size_t i = 0; ok && i < count_runs(run); i++)
        ok = exceptions_select(run->request->runs[i], &run->options->query, &lists[i],
                               run->progress, error);
    ok = ok && write_exceptions(run, lists, error);
    for (size_t i = 0; i < count_runs(run); i++)
        exception_list_free(&lists[i]);
    free(lists);
    return ok;
}

/* Stacks are compared by the names of their frames, or path by path. */

static struct changes changes_by_name(const struct diff *diff, bool by_total, bool wants_empty,
                                      const double *totals)
{
    struct changes changes = { .frames = &diff->tree.frames };
    size_t runs = run_count(diff->sides), count = frames_count(changes.frames);
    double *weights = allocate(count * runs, sizeof *weights); /* by frame, then by run */
    const char **names = allocate(count, sizeof *names);

    for (size_t index = 0; index < runs; index++) {
        struct tree tree = diff->tree;
        tree.self = diff->self[index];
        tree.total = diff->total[index];
        struct top top = top_of(&tree);
        for (size_t i = 0; i < top.rows.count; i++) {
            const struct top_row *row = &top.rows.items[i];
            weights[row->frame * runs + index] = by_total ? row->total : row->self;
            if (wants_empty || weights[row->frame * runs + index] != 0)
                names[row->frame] = row->name;
        }
        top_free(&top);
    }
    for (uint32_t frame = 0; frame < count; frame++)
        if (names[frame])
            ARRAY_PUSH(changes.rows,
                       (struct change){ .name = names[frame],
                                        .frame = frame,
                                        .weight = estimate_tested(&weights[frame * runs], totals,
                                                                  diff->sides) });
    free(weights);
    free(names);
    return changes;
}

static bool write_trees(struct report_run *run, const struct comparison *comparison,
                        const struct tree *const *trees, bool by_total, struct error *error)
{
    const struct display *display = &run->options->display;
    struct changes changes = { 0 };
    double scales[2 * MOST_RUNS], totals[2 * MOST_RUNS];

    comparison_scales(comparison, display, scales);
    comparison_totals(comparison, display, totals);
    struct diff diff = diff_of(trees, scales, comparison->sides);
    if (!display->as_tree)
        changes = changes_by_name(&diff, by_total, display->rows.count > 0, totals);
    bool ok = display->as_tree ? changes_write_tree(run, comparison, &diff,
                                                    by_total ? diff.total : diff.self, error)
                               : changes_write(run, comparison, &changes, error);
    ARRAY_FREE(changes.rows);
    diff_free(&diff);
    return ok;
}

static bool write_results(struct report_run *run, struct result *const *results,
                          struct error *error)
{
    const struct display *display = &run->options->display;
    const struct result *last = results[count_runs(run) - 1];
    bool by_total = display->by ? strcmp(display->by, "total") == 0 : display->as_tree;
    struct comparison comparison = {
        .subject =
            arena_format(&run->arena, "%s, by %s", last->source, by_total ? "total" : "self"),
        .unit = last->unit,
        .sides = run->request->sides,
    };
    const struct tree *trees[2 * MOST_RUNS];
    const struct warnings *warnings[2 * MOST_RUNS];
    double idle_by_run[2 * MOST_RUNS];

    for (size_t i = 0; i < count_runs(run); i++) {
        comparison.whole[i] = results[i]->source_total;
        comparison.shown[i] = results[i]->tree.total[0];
        trees[i] = &results[i]->tree;
        warnings[i] = &results[i]->warnings;
        idle_by_run[i] = results[i]->idle_hidden;
        report_judge_stacks(run, run->request->runs[i], results[i]);
    }
    add_warnings_of_runs(run, warnings);
    if (!write_trees(run, &comparison, trees, by_total, error))
        return false;
    struct estimate idle = estimate_of(idle_by_run, comparison.sides);
    if (idle.before > 0 || idle.after > 0)
        printer_note(run->printer, "idle time is left out: %s %s before, %s after; --idle shows it",
                     number_short(idle.before).text, last->unit, number_short(idle.after).text);
    return true;
}

/* The last run chooses the source, and each other must have one that measures the same. */
static bool diff_stacks(struct report_run *run, struct error *error)
{
    struct result *results[2 * MOST_RUNS] = { 0 };
    size_t last = count_runs(run) - 1;
    struct query query = run->options->query;

    query.shape.no_inlined = true;
    results[last] = query_run(run->document, &query, NULL, run->progress, error);
    bool ok = results[last] != NULL;
    for (size_t i = 0; ok && i < last; i++) {
        ok = (results[i] =
                  diff_run_baseline(run->request->runs[i], run->document, &run->options->query,
                                    results[last], run->progress, error)) != NULL;
        if (!ok && last > 1 && error->kind == ERROR_USAGE)
            error_prefix(error, arena_format(&run->arena, "%s against %s",
                                             input_name(run->request->runs[i]->input),
                                             input_name(run->document->input)));
    }
    ok = ok && write_results(run, results, error);
    for (size_t i = 0; i <= last; i++)
        result_free(results[i]);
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
    .summary = "what changed between two traces or two folders of runs",
    .examples = "stackdive diff before.nettrace after.nettrace --preset my-code\n"
                "stackdive diff before.etl after.etl --tree --normalize\n"
                "stackdive diff runs-before/ runs-after/ --by total --fail-if 'delta > 10%'\n"
                "stackdive diff before.nettrace after.nettrace --by regions\n"
                "stackdive diff before.nettrace after.nettrace --by exceptions\n",
    .words = WORDS_INCLUDE,
    .options = TREE_OPTIONS | OPTIONS_EXCEPTIONS | OPTIONS_DEPTH | OPTIONS_MIN_PERCENT |
               OPTIONS_BY | OPTIONS_DIFF | OPTIONS_ROWS,
    .compares = true,
    .run = run_diff,
};
