#include "report/diff_table.h"

#include "base/number.h"
#include "query/filter/matcher.h"
#include "tables/stack_rows.h"

#include <math.h>

/* Sums of the same weights in another order differ by less than this share. */
#define ROUNDING 1e-11

double comparison_scale(const struct options *options, double whole)
{
    return !options->display.normalize ? 1 : whole != 0 ? 100 / whole : 0;
}

double change_between(double before, double after)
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

struct table_layout comparison_layout(struct report_run *run, const struct comparison *comparison,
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

/* False once the output is closed. */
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

bool changes_write(struct report_run *run, const struct comparison *comparison,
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

void add_warnings_of_both(struct report_run *run, const struct warnings *before,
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
