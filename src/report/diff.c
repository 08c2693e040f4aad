/* `diff`: what changed between two traces, by name or as a tree. */
#include "query/diff/diff.h"
#include "base/number.h"
#include "query/top.h"
#include "report/diff_events.h"
#include "report/diff_table.h"
#include "report/diff_tree.h"
#include "tables/stack_rows.h"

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
