/* `wprp`: each thing that a recording profile asks for, and whether the trace has it. */
#include "tables/table.h"
#include "tables/wprp_check.h"

enum { STATUS, KIND, EVENTS, NAME, COST };

static const struct column columns[] = {
    { "status", "Status", COLUMN_TEXT, STATUS, 0 },
    { "kind", "Kind", COLUMN_TEXT, KIND, NEEDS_ROOM },
    { "events", "Events", COLUMN_COUNT, EVENTS, 0 },
    { "name", "Name", COLUMN_TEXT, NAME, IS_NAME },
    { "cost", "Cost", COLUMN_TEXT, COST, 0 },
};

static const char *const statuses[] = { "seen", "not seen", "impossible", "unknown" };

static bool build(struct table *table, struct progress *progress, struct error *error)
{
    struct wprp_findings *findings = table->state;
    if (!table->request.wprp)
        return FAIL(error, ERROR_USAGE, "wprp needs a profile: stackdive wprp FILE --wprp PROFILE");
    if (!wprp_check(table->request.document, table->request.wprp, &table->arena, findings,
                    &table->warnings, progress, error))
        return false;
    table->row_count = findings->count;
    table->has_no_data = findings->count == 0;
    table->layout.total = table->layout.gate_total = (double)findings->count;
    table->layout.heading =
        arena_format(&table->arena, "requested by the profile %s", findings->profile);
    table->layout.choice_key = "status";
    table->layout.choices = (struct texts){ statuses, COUNT_OF(statuses) };
    return true;
}

static struct cell cell(const struct table *table, uint64_t row, unsigned field,
                        struct arena *arena)
{
    (void)arena;
    const struct wprp_finding *finding = &((const struct wprp_findings *)table->state)->items[row];
    switch (field) {
    case STATUS:
        return cell_in(cell_text(finding->status), finding->events ? TONE_PLAIN : TONE_WARNING);
    case KIND:
        return cell_text(finding->kind);
    case EVENTS:
        return cell_integer((int64_t)finding->events);
    case NAME:
        return cell_text(finding->name);
    default:
        return cell_in(cell_or(cell_text(finding->cost), NULL_NONE), TONE_FAINT);
    }
}

static const char *missing_reason(const struct table_request *request)
{
    return request->wprp ? NULL : "No recording profile was given: press f and type --wprp FILE.";
}

const struct table_type wprp_table = {
    .name = "wprp",
    .summary = "what a WPR recording profile asks for, and whether the trace has it",
    .examples = "stackdive wprp start.etl --wprp PowerShell.wprp\n"
                "stackdive wprp start.etl --wprp PowerShell.wprp --fail-if 'status != seen'\n",
    .words = WORDS_ROWS,
    .options = OPTIONS_WPRP,
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .state_size = sizeof(struct wprp_findings),
    .build = build,
    .cell = cell,
    .first_source = "exceptions",
    .missing_reason = missing_reason,
    .view.things = "requests",
};
