/* `counters`: one row for each EventCounter. The view draws the cursor's one above them. */
#include "query/counters.h"
#include "base/number.h"
#include "tables/table.h"

#include <math.h>

enum { PROCESS, PROVIDER, NAME, UNIT, KIND, LEAST, MEAN, MOST, LAST, SUM, TREND, DESCRIPTION };
enum { SPARKLINE_WIDTH = 12 };

/* Programs get the fields in the manual's order; people get the name last, since it is long. */
static const struct column columns[] = {
    { "process", "Process", COLUMN_ID, PROCESS, 0 },
    { "provider", NULL, COLUMN_TEXT, PROVIDER, IS_NAME },
    { "name", NULL, COLUMN_TEXT, NAME, IS_NAME },
    { "unit", NULL, COLUMN_TEXT, UNIT, 0 },
    { "kind", NULL, COLUMN_TEXT, KIND, 0 },
    { "min", "Min", COLUMN_COUNT, LEAST, 0 },
    { "mean", "Mean", COLUMN_COUNT, MEAN, COMPARED },
    { "max", "Max", COLUMN_COUNT, MOST, 0 },
    { "last", "Last", COLUMN_COUNT, LAST, 0 },
    { "sum", NULL, COLUMN_COUNT, SUM, 0 },
    { NULL, "Unit", COLUMN_TEXT, UNIT, 0 },
    { NULL, "Trend", COLUMN_TEXT, TREND, PRINTED_ONLY },
    { NULL, "Trend", COLUMN_SERIES, TREND, VIEW_ONLY },
    { NULL, "Counter", COLUMN_TEXT, NAME, IS_NAME },
    { NULL, NULL, COLUMN_TEXT, DESCRIPTION, VIEW_ONLY | DESCRIBES },
};

static const char *const kind_names[] = { "mean", "incrementing" };

static const char no_counters[] =
    "There are no EventCounters here. A provider logs them only when it is given an interval, as "
    "in `dotnet-trace collect --providers System.Runtime:0:1:EventCounterIntervalSec=1`.";

struct counter_table {
    struct counter_list list;
    const char **units; /* by row */
    bool has_several_providers;
};

static void survey(struct table *table, struct counter_table *counters)
{
    const struct counter_list *list = &counters->list;
    bool has_several_processes = false;

    counters->units = arena_allocate(&table->arena, list->rows.count, sizeof *counters->units);
    for (size_t i = 0; i < list->rows.count; i++) {
        const struct counter_row *row = &list->rows.items[i];
        counters->units[i] =
            row->is_incrementing ? arena_format(&table->arena, "%s/s", row->unit) : row->unit;
        has_several_processes |= row->pid != list->rows.items[0].pid;
        counters->has_several_providers |= row->provider != list->rows.items[0].provider;
    }
    if (!has_several_processes)
        table_set_title(table, PROCESS, NULL);
}

static bool build(struct table *table, struct progress *progress, struct error *error)
{
    struct document *document = table->request.document;
    struct counter_table *counters = table->state;
    struct counter_list *list = &counters->list;
    bool ok = counters_select(document, &table->request.query, list, progress, error);

    warnings_add_all(&table->warnings, &list->warnings);
    if (!ok)
        return false;
    if (list->unfiltered_count == 0 && !table->request.is_view)
        warn_file(&table->warnings, WARNING_INCOMPLETE, input_name(document->input), "%s",
                  no_counters);
    table->row_count = list->rows.count;
    table->has_no_data = list->rows.count == 0;
    table->layout.choice_key = "kind";
    table->layout.choices = (struct texts){ kind_names, COUNT_OF(kind_names) };
    table_set_counts(table, (double)list->rows.count, (double)list->unfiltered_count, "counter");
    survey(table, counters);
    if (list->rows.count > 0 && !counters->has_several_providers)
        table->layout.heading = arena_format(&table->arena, "%s of %s", table->layout.heading,
                                             list->rows.items[0].provider);
    return true;
}

static const struct counter_row *row_at(const struct table *table, uint64_t row)
{
    return &((const struct counter_table *)table->state)->list.rows.items[row];
}

static struct cell figure_cell(double value, struct arena *arena)
{
    return isfinite(value)
               ? cell_shown_as(cell_number(value), arena_text(arena, number_scaled(value).text))
               : (struct cell){ .meaning = NULL_UNKNOWN };
}

static struct cell trend_cell(const struct table *table, struct series series, struct arena *arena)
{
    struct buffer line = { 0 };

    series_add_sparkline(&line, series, SPARKLINE_WIDTH, table->request.display.ascii);
    return cell_text(arena_take(arena, &line));
}

static struct cell cell(const struct table *table, uint64_t index, unsigned field,
                        struct arena *arena)
{
    const struct counter_table *counters = table->state;
    const struct counter_row *row = row_at(table, index);
    const char *unit = counters->units[index];

    switch (field) {
    case PROCESS:
        return cell_id(row->pid);
    case PROVIDER:
        return cell_text(row->provider);
    case NAME:
        return cell_shown_as(cell_text(row->name),
                             counters->has_several_providers
                                 ? arena_format(arena, "%s (%s)", row->name, row->provider)
                                 : NULL);
    case UNIT:
        return cell_shown_as(cell_or(cell_text(*unit ? unit : NULL), NULL_NONE), unit);
    case KIND:
        return cell_text(kind_names[row->is_incrementing]);
    case LEAST:
        return figure_cell(row->min, arena);
    case MEAN:
        return figure_cell(row->mean, arena);
    case MOST:
        return figure_cell(row->max, arena);
    case LAST:
        return figure_cell(row->last, arena);
    case SUM:
        return cell_or(cell_number(row->sum), row->is_incrementing ? NULL_UNKNOWN : NULL_BLANK);
    case TREND:
        return trend_cell(table, row->series, arena);
    default:
        return cell_text(arena_format(arena, "%s/%s", row->provider, row->name));
    }
}

static uint64_t key(const struct table *table, uint64_t index)
{
    const struct counter_row *row = row_at(table, index);
    const uint64_t facts[] = { (uint64_t)row->pid, (uintptr_t)row->provider, (uintptr_t)row->name };

    return bytes_hash(bytes_of(facts, sizeof facts));
}

static struct chart chart(const struct table *table, uint64_t index)
{
    const struct counter_row *row = row_at(table, index);

    return (struct chart){ *row->title ? row->title : row->name,
                           ((const struct counter_table *)table->state)->units[index], row->series,
                           .cursor_ms = NAN };
}

/* A counter has no stacks of its own, so Enter shows what ran in the interval of its peak. */
static bool drill(const struct table *table, uint64_t index, struct drill *drill)
{
    const struct counter_row *row = row_at(table, index);
    const struct point *points = row->series.points;
    size_t peak = 0;

    if (drill->kind != DRILL_OPEN || row->series.count == 0)
        return false;
    for (size_t i = 1; i < row->series.count; i++)
        if (points[i].value > points[peak].value)
            peak = i;
    drill_to_time(drill, row->pid,
                  (struct span){ peak ? points[peak - 1].time_ms : 0, points[peak].time_ms });
    return true;
}

static const char *missing_reason(const struct table_request *request)
{
    const struct event_stream *events = request->document->events;
    const struct event_type *type;

    for (uint32_t i = 0; events && (type = event_type_at(events, i)); i++)
        if (counters_collector.analysis.takes_type(type))
            return NULL;
    return no_counters;
}

static void release(void *state)
{
    counter_list_free(&((struct counter_table *)state)->list);
}

const struct table_type counters_table = {
    .name = "counters",
    .summary = "EventCounters, each with its range and its trend",
    .examples = "stackdive counters app.nettrace\n"
                "stackdive counters app.nettrace 'threadpool-*'\n"
                "stackdive counters app.nettrace working-set --fail-if 'max > 500'\n",
    .words = WORDS_ROWS,
    .first_source = "exceptions",
    .options = TIMED_OPTIONS,
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .state_size = sizeof(struct counter_table),
    .build = build,
    .cell = cell,
    .release = release,
    .missing_reason = missing_reason,
    .key = key,
    .chart = chart,
    .drill = drill,
    .view.hints = "Enter stacks at its peak  d details  f filter  t time  p process  / search",
};
