#include "report/blind_spots.h"

#include "analysis/coverage.h"
#include "base/number.h"
#include "report/gate.h"
#include "report/hidden_names.h"

static void check_time_range(struct report_run *run, const struct document *document)
{
    const struct options *options = run->options;
    double duration_ms = document->trace.duration_ms;
    bool starts_late = options->query.selection.start_ms.is_set &&
                       options->query.selection.start_ms.value > duration_ms;
    bool ends_early =
        options->query.selection.end_ms.is_set && options->query.selection.end_ms.value < 0;
    if (duration_ms > 0 && (starts_late || ends_early))
        warn_file(
            &run->blind_spots, WARNING_INCOMPLETE, input_name(document->input),
            "the time range lies outside the trace, which lasts %s ms; change --start and --end",
            number_short(duration_ms).text);
}

bool find_blind_spots(struct report_run *run, struct error *error)
{
    struct document *documents[] = { run->request->baseline, run->document };
    for (size_t i = 0; i < COUNT_OF(documents); i++) {
        if (!documents[i])
            continue;
        check_time_range(run, documents[i]);
        if (run->stacks != STACKS_NONE && !find_hidden_names(run, documents[i], error))
            return false;
    }
    return true;
}

static void check_events(struct report_run *run, const struct document *document,
                         const char *pattern)
{
    struct buffer why = { 0 };
    if (!coverage_of_events(document->recording, pattern, &why))
        warn_file(&run->blind_spots, WARNING_INCOMPLETE, document->recording->label,
                  "no event matches '%s', and %s", pattern, buffer_text(&why));
    buffer_free(&why);
}

void find_unrecorded_events(struct report_run *run, const struct document *document)
{
    const struct options *options = run->options;
    const struct gate *gate;
    if (!document->recording || !table_has_gates(run->table))
        return;
    for (size_t i = 0; i < options->query.selection.source.custom.events.count; i++)
        check_events(run, document, options->query.selection.source.custom.events.items[i]);
    for (size_t i = 0; i < options->display.rows.count; i++)
        check_events(run, document, options->display.rows.items[i]);
    for (size_t i = 0; (gate = table_gate_at(run->table, i)); i++)
        if (gate->if_equal && (gate_is_on(gate, "name") || gate_is_on(gate, "provider")))
            check_events(run, document, gate_pattern(gate));
}

/* To a gate on how often a region occurs, "never" is an answer. To one on its time, it is none. */
static bool gates_only_count(const struct report_run *run)
{
    const struct gate *gate;
    for (size_t i = 0; (gate = table_gate_at(run->table, i)); i++)
        if (gate->type != COLUMN_COUNT && !gate_counts_rows(gate))
            return false;
    return true;
}

/* Judges the regions that `pattern` chooses, or all for NULL. False when it chooses none. */
static bool check_regions(struct report_run *run, const char *label, const struct regions *regions,
                          const char *pattern)
{
    struct patterns patterns = { 0 };
    struct error reported_by_table;
    const struct region *absent = NULL;
    bool has_chosen = false, has_instance = false;

    if (pattern)
        patterns_add(&patterns, pattern, &reported_by_table);
    for (size_t i = 0; i < regions->count; i++) {
        const struct region *region = &regions->items[i];
        if (pattern && !patterns_match(&patterns, region->label) &&
            !patterns_match(&patterns, region->path))
            continue;
        has_chosen = true;
        has_instance |= region->figures.count > 0;
        if (region->coverage == REGION_NOT_RECORDED && (!region->is_container || pattern))
            warn_file(&run->blind_spots, WARNING_INCOMPLETE, label,
                      "the region %s could not occur in this trace (%s); record its events, or "
                      "choose other regions with --rows",
                      region->label, region->why ? region->why : "nothing in it could");
        else if (region->coverage == REGION_PROVIDER_RECORDED && !(absent && absent->why))
            absent = region;
    }
    if (absent && !has_instance && !gates_only_count(run))
        warn_file(&run->blind_spots, WARNING_INCOMPLETE, label,
                  "the region %s never ran, so there is no time to judge (%s); record a run in "
                  "which it does",
                  absent->label, absent->why ? absent->why : "nothing in it did");
    patterns_free(&patterns);
    return has_chosen;
}

void find_missing_regions(struct report_run *run, const struct document *document,
                          const struct regions *regions, bool is_split)
{
    const char *label = input_name(document->input);
    struct texts rows = run->options->display.rows;
    if (!document->events || !table_has_gates(run->table))
        return;
    run->has_no_data |= regions->count == 0;
    if (rows.count == 0)
        check_regions(run, label, regions, NULL);
    for (size_t i = 0; i < rows.count; i++) {
        if (check_regions(run, label, regions, rows.items[i]))
            continue;
        /* The pattern may then be about the names of instances, of any region. */
        if (is_split && table_gate_at(run->table, 0)->rows == 0)
            check_regions(run, label, regions, NULL);
        else if (!is_split)
            warn(&run->blind_spots, WARNING_INCOMPLETE,
                 "no region is called '%s'; `stackdive regions` lists them, and --regions FILE "
                 "defines others",
                 rows.items[i]);
    }
}
