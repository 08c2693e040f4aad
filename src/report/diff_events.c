#include "report/diff_events.h"

#include "query/exceptions/exceptions.h"
#include "query/filter/region_filter.h"
#include "report/diff_table.h"
#include "tables/regions.h"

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

bool diff_regions(struct report_run *run, struct error *error)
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

bool diff_exceptions(struct report_run *run, struct error *error)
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
