/*
 * `diff`: what changed between two traces, or two folders of runs, by name, as a tree, by region or
 * by exception.
 */
#include "base/number.h"
#include "base/text.h"
#include "query/exceptions/exceptions.h"
#include "query/filter/region_filter.h"
#include "report/changes.h"
#include "report/runs.h"
#include "tables/regions.h"

/* Returns the side of a run, or its file where the side has several. */
static const char *name_of_run(const struct report_run *run, size_t index)
{
    struct sides sides = run->request->sides;

    if ((index < sides.before ? sides.before : sides.after) > 1)
        return run->runs[index].name;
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
    for (size_t index = 0; index < runs_count(run); index++) {
        for (size_t i = 0; i < lists[index]->list.count; i++) {
            const struct warning *warning = &lists[index]->list.items[i];
            if (all_have(lists, runs_count(run), warning)) {
                if (index + 1 == runs_count(run))
                    warnings_add(&run->warnings, warning);
            } else if (warning->topic == TOPIC_FILE && runs_count(run) > 2) {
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

    for (size_t i = 0; i < runs_count(run); i++) {
        comparison.whole[i] = comparison.shown[i] = regions[i]->duration_ms;
        warnings[i] = &regions[i]->warnings;
    }
    add_warnings_of_runs(run, warnings);
    struct changes changes = changes_by_region(regions, &comparison, &run->options->display);
    bool ok = changes_write(run, &comparison, &changes, error);
    for (size_t i = 0; ok && i < runs_count(run); i++) {
        struct region_check check = { run->runs[i].name, run->runs[i].has_events, regions[i],
                                      printer_gates(run->printer), &run->blind_spots };
        run->has_no_data |= !find_missing_regions(&check, run->options->display.rows, false);
    }
    ARRAY_FREE(changes.rows);
    return ok;
}

static bool diff_regions(struct report_run *run, struct error *error)
{
    struct regions *regions[2 * MOST_RUNS] = { 0 };
    bool ok = true;

    for (size_t i = 0; ok && i < runs_count(run); i++) {
        struct document *document = run_open(run, i, error);
        ok = document &&
             (regions[i] = query_regions(document, &run->options->query, run->progress, error));
        run_close(run, i);
    }
    ok = ok && write_regions(run, regions, error);
    for (size_t i = 0; i < runs_count(run); i++)
        regions_free(regions[i]);
    return ok;
}

/* How often each type was thrown in each run. */
struct throws {
    struct intern types;
    ARRAY(double) counts; /* by type, then by run */
    struct warnings warnings[2 * MOST_RUNS];
};

static bool count_throws(struct report_run *run, size_t index, struct throws *throws,
                         struct comparison *comparison, struct error *error)
{
    struct document *document = run_open(run, index, error);
    struct exception_list list = { 0 };
    bool ok =
        document && exceptions_select(document, &run->options->query, &list, run->progress, error);

    comparison->whole[index] = (double)list.unfiltered_count;
    comparison->shown[index] = (double)list.rows.count;
    double scale = diff_scale(comparison->whole[index], run->options->display.normalize);
    for (size_t i = 0; i < list.rows.count; i++) {
        const char *name = list.rows.items[i].type ? list.rows.items[i].type : "(unknown type)";
        size_t type = intern_add(&throws->types, bytes_of_text(name));

        ARRAY_EXTEND(throws->counts, (type + 1) * runs_count(run));
        throws->counts.items[type * runs_count(run) + index] += scale;
    }
    warnings_add_all(&throws->warnings[index], &list.warnings);
    exception_list_free(&list);
    run_close(run, index);
    return ok;
}

static bool write_exceptions(struct report_run *run, const struct throws *throws,
                             const struct comparison *comparison, struct error *error)
{
    const struct warnings *warnings[2 * MOST_RUNS];
    struct changes changes = { 0 };
    double totals[2 * MOST_RUNS];

    for (size_t i = 0; i < runs_count(run); i++)
        warnings[i] = &throws->warnings[i];
    run->stacks = STACKS_OF_EXCEPTIONS;
    add_warnings_of_runs(run, warnings);
    comparison_totals(comparison, &run->options->display, totals);
    for (uint32_t type = 0; type < intern_count(&throws->types); type++) {
        const char *name = intern_text(&throws->types, type);
        const double *counts = &throws->counts.items[type * runs_count(run)];

        ARRAY_PUSH(changes.rows,
                   (struct change){ .name = name,
                                    .other_name = cell_type(name).other_name,
                                    .weight = estimate_tested(counts, totals, comparison->sides) });
    }
    bool ok = changes_write(run, comparison, &changes, error);
    ARRAY_FREE(changes.rows);
    return ok;
}

static bool diff_exceptions(struct report_run *run, struct error *error)
{
    struct comparison comparison = { .subject = "exceptions, by type",
                                     .unit = "count",
                                     .sides = run->request->sides };
    struct throws throws = { 0 };
    bool ok = true;

    for (size_t i = 0; ok && i < runs_count(run); i++)
        ok = count_throws(run, i, &throws, &comparison, error);
    ok = ok && write_exceptions(run, &throws, &comparison, error);
    for (size_t i = 0; i < runs_count(run); i++)
        warnings_free(&throws.warnings[i]);
    ARRAY_FREE(throws.counts);
    intern_free(&throws.types);
    return ok;
}

/* Stacks are compared by the names of their frames, or path by path. */

static struct changes changes_by_name(const struct diff *diff, bool by_total, bool wants_empty,
                                      const double *totals)
{
    struct changes changes = { .frames = &diff->tree.frames };
    size_t runs = run_count(diff->sides);
    bool *is_met = allocate(frames_count(changes.frames), sizeof *is_met);
    double *weights = diff_weigh_frames(diff, by_total, is_met);

    for (uint32_t frame = 0; frame < frames_count(changes.frames); frame++) {
        const double *values = &weights[frame * runs];
        bool is_listed = wants_empty && is_met[frame];

        for (size_t run = 0; run < runs; run++)
            is_listed |= values[run] != 0;
        if (is_listed)
            ARRAY_PUSH(changes.rows,
                       (struct change){ .name = frames_name(changes.frames, frame),
                                        .frame = frame,
                                        .weight = estimate_tested(values, totals, diff->sides) });
    }
    free(weights);
    free(is_met);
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
    const struct result *last = results[runs_count(run) - 1];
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

    for (size_t i = 0; i < runs_count(run); i++) {
        comparison.whole[i] = results[i]->source_total;
        comparison.shown[i] = results[i]->tree.total[0];
        trees[i] = &results[i]->tree;
        warnings[i] = &results[i]->warnings;
        idle_by_run[i] = results[i]->idle_hidden;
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

/* The result borrows nothing of the run's document, which is closed. */
static struct result *query_baseline(struct report_run *run, size_t index,
                                     const struct result *last, struct error *error)
{
    struct document *document = run_open(run, index, error);
    struct result *result = document
                                ? diff_run_baseline(document, run->document, &run->options->query,
                                                    last, run->progress, error)
                                : NULL;

    if (result) {
        report_judge_stacks(run, document, result);
        result->source = result->unit = NULL;
        result->calls = NULL;
    } else if (document && runs_count(run) > 2 && error->kind == ERROR_USAGE) {
        error_prefix(error, arena_format(&run->arena, "%s against %s", run->runs[index].name,
                                         input_name(run->document->input)));
    }
    run_close(run, index);
    return result;
}

/* Runs have mostly the same frames, so each keeps only the text that no other has brought. */
static void share_text(struct frames *known, struct frames *own)
{
    struct frames shared = { 0 };

    for (uint32_t id = 0; id < frames_count(own); id++) {
        struct frame frame = frames_get(own, id);
        frame = frames_get(known, frames_add(known, &frame));
        frames_append(&shared, &frame);
    }
    frames_free(own);
    *own = shared;
}

static bool query_baselines(struct report_run *run, struct result **results, struct error *error)
{
    size_t last = runs_count(run) - 1;
    struct frames known =
        last > 1 ? frames_copy(&results[last]->tree.frames) : (struct frames){ 0 };
    bool ok = true;

    for (size_t i = 0; ok && i < last; i++) {
        ok = (results[i] = query_baseline(run, i, results[last], error)) != NULL;
        if (ok && last > 1)
            share_text(&known, &results[i]->tree.frames);
    }
    frames_free(&known);
    return ok;
}

/* The last run chooses the source, and each other must have one that measures the same. */
static bool diff_stacks(struct report_run *run, struct error *error)
{
    struct result *results[2 * MOST_RUNS] = { 0 };
    size_t last = runs_count(run) - 1;
    struct query query = run->options->query;

    query.shape.no_inlined = true;
    results[last] = query_run(run_open(run, last, error), &query, NULL, run->progress, error);
    bool ok = results[last] && query_baselines(run, results, error);
    if (ok)
        report_judge_stacks(run, run->document, results[last]);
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
