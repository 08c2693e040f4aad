/* `timeline`: each stretch that a thread spent in one frame, in time order. */
#include "query/timeline/timeline.h"

#include "base/bisect.h"
#include "base/number.h"
#include "tables/table.h"

#include <math.h>

enum { START, END, DURATION, RUNNING, WAITING, PROCESS, PID, THREAD, DEPTH, NAME };
enum { BY_TIME, BY_THREAD };
enum { SHOWN_PERCENT = 1, SHOWN_ROWS = 100, DEEPEST_INDENT = 40 };

static const struct column columns[] = {
    { "start_ms", "From ms", COLUMN_MS, START, 0 },
    { "end_ms", NULL, COLUMN_MS, END, 0 },
    { "duration_ms", "ms", COLUMN_MS, DURATION, 0 },
    { "running_ms", NULL, COLUMN_MS, RUNNING, 0 },
    { "wait_ms", "Waiting", COLUMN_MS, WAITING, 0 },
    { "process", "Process", COLUMN_TEXT, PROCESS, 0 },
    { "pid", NULL, COLUMN_ID, PID, 0 },
    { "thread", "Thread", COLUMN_ID, THREAD, 0 },
    { "depth", NULL, COLUMN_ID, DEPTH, 0 },
    { "name", "Frame", COLUMN_TEXT, NAME, IS_NAME },
};

/* A slice with which stretches begin: a row for each of its frames that does not go on. */
struct opening {
    double start_ms;
    size_t slice;
    uint32_t lane, row_count;
    uint64_t first_row;
};

struct stretch_rows {
    struct timeline timeline;
    ARRAY(struct opening) openings;
};

static double end_of(const struct timeline *timeline, size_t slice, uint32_t level)
{
    return timeline->slices.items[timeline_stretch_last(timeline, slice, level)].end_ms;
}

/* People get only the long stretches unasked. A gate or --rows must see all of them. */
static double least_percent(const struct table_request *request)
{
    const struct display *display = &request->display;

    if (display->min_percent.is_set)
        return display->min_percent.value;
    return display_is_for_people(display) && !display->unlimited && !display->rows.count &&
                   !request->has_gates
               ? SHOWN_PERCENT
               : 0;
}

/* Returns how many stretches were shorter than `least_ms`. A callee is no longer than its caller.
 */
static uint64_t add_openings(struct table *table, uint32_t lane, double least_ms)
{
    struct stretch_rows *rows = table->state;
    const struct timeline *timeline = &rows->timeline;
    struct optional most = table->request.display.depth;
    uint64_t short_ones = 0;

    for (size_t i = timeline->lanes.items[lane].first; i < timeline->lanes.items[lane].end; i++) {
        const struct time_slice *slice = &timeline->slices.items[i];
        uint32_t depth = timeline->ancestry[slice->node].depth, level = slice->shared;
        if (most.is_set && most.value < depth)
            depth = (uint32_t)most.value + 1;
        while (level < depth &&
               (least_ms == 0 || end_of(timeline, i, level) - slice->start_ms >= least_ms))
            level = least_ms == 0 ? depth : level + 1;
        short_ones += depth - MIN(level, depth);
        if (level > slice->shared)
            ARRAY_PUSH(rows->openings, (struct opening){ slice->start_ms, i, lane,
                                                         .row_count = level - slice->shared });
    }
    return short_ones;
}

static int earliest_first(const void *left, const void *right)
{
    const struct opening *a = left, *b = right;

    if (a->start_ms != b->start_ms)
        return COMPARE(a->start_ms, b->start_ms);
    return a->lane != b->lane ? COMPARE(a->lane, b->lane) : COMPARE(a->slice, b->slice);
}

/* People get only the columns that tell the rows apart. */
static void choose_columns(struct table *table, const struct timeline *timeline)
{
    bool has_processes = false, has_threads = false;

    for (size_t i = 0; i < timeline->lanes.count; i++) {
        has_processes |= timeline->lanes.items[i].pid != timeline->lanes.items[0].pid;
        has_threads |= timeline->lanes.items[i].tid != NO_ID;
    }
    if (!has_processes)
        table_set_title(table, PROCESS, NULL);
    if (!has_threads)
        table_set_title(table, THREAD, NULL);
    if (!timeline->has_waits)
        table_set_title(table, WAITING, NULL);
    if (timeline->has_moments)
        table_set_title(table, DURATION, NULL);
}

static void describe(struct table *table, const struct timeline *timeline)
{
    double threads = (double)timeline->lanes.count;

    table->layout.unit = "ms";
    table->layout.total = table->layout.gate_total =
        fmax(timeline->range.stop_ms - timeline->range.start_ms, 0);
    table->layout.default_limit = SHOWN_ROWS;
    table->layout.limit_text_only = true;
    table->layout.heading =
        arena_format(&table->arena, "%s of %s thread%s, from %s to %s ms", timeline->source,
                     number_grouped(threads, 0).text, plural(threads),
                     number_short(timeline->range.start_ms).text,
                     number_short(timeline->range.start_ms + table->layout.total).text);
    table->stacks = STACKS_AS_ROWS;
    table->has_no_data = timeline->slices.count == 0;
    choose_columns(table, timeline);
}

static const char *missing_reason(const struct table_request *request)
{
    return timeline_missing_reason(request->document, &request->query);
}

static bool build(struct table *table, struct progress *progress, struct error *error)
{
    struct stretch_rows *rows = table->state;
    struct timeline *timeline = &rows->timeline;
    const struct table_request *request = &table->request;
    uint64_t short_ones = 0;

    if (missing_reason(request))
        return FAIL(error, ERROR_USAGE, "%s has no timeline. %s",
                    input_name(request->document->input), missing_reason(request));
    bool ok = timeline_make(timeline, request->document, &request->query, false, progress, error);
    warnings_add_all(&table->warnings, &timeline->warnings);
    if (!ok)
        return false;
    describe(table, timeline);

    double least_ms =
        timeline->has_moments ? 0 : least_percent(request) * table->layout.total / 100;
    for (uint32_t lane = 0; ok && lane < timeline->lanes.count; lane++) {
        short_ones += add_openings(table, lane, least_ms);
        ok = progress_update(progress, lane, error);
    }
    /* Where nothing is long, the first few say more than none. */
    if (rows->openings.count == 0 && !request->display.min_percent.is_set)
        for (uint32_t lane = 0; lane < timeline->lanes.count; lane++)
            short_ones = add_openings(table, lane, 0);
    if (table->order == BY_TIME)
        ARRAY_SORT(rows->openings, earliest_first);
    for (size_t i = 0; i < rows->openings.count; i++) {
        rows->openings.items[i].first_row = table->row_count;
        table->row_count += rows->openings.items[i].row_count;
    }
    if (short_ones > 0)
        table_note(table, "%s under %s ms left out; --start and --end look closer",
                   short_ones == 1 ? "1 stretch"
                                   : arena_format(&table->arena, "%s stretches",
                                                  number_grouped((double)short_ones, 0).text),
                   number_short(least_ms).text);
    return ok;
}

static const struct opening *opening_of(const struct stretch_rows *rows, uint64_t row)
{
    size_t next = 1;

    BISECT(next, rows->openings.count, at, rows->openings.items[at].first_row <= row);
    return &rows->openings.items[next - 1];
}

static struct cell time_cell(const struct timeline *timeline, const struct time_lane *lane,
                             struct span span, unsigned field)
{
    if (field == END || field == DURATION)
        return cell_number(span.stop_ms - (field == END ? 0 : span.start_ms));
    if (!timeline->has_waits)
        return cell_or(cell_number(NAN), NULL_UNKNOWN);
    struct cover cover = timeline_cover(timeline, lane, span);
    return cell_number(field == RUNNING ? cover.running_ms : cover.waiting_ms + cover.idle_ms);
}

static struct cell cell(const struct table *table, uint64_t row, unsigned field,
                        struct arena *arena)
{
    const struct stretch_rows *rows = table->state;
    const struct timeline *timeline = &rows->timeline;
    const struct opening *opening = opening_of(rows, row);
    const struct time_lane *lane = &timeline->lanes.items[opening->lane];
    const struct time_slice *slice = &timeline->slices.items[opening->slice];
    uint32_t level = slice->shared + (uint32_t)(row - opening->first_row);

    switch (field) {
    case START:
        return cell_number(slice->start_ms);
    case PROCESS:
        return cell_text(*lane->process ? lane->process : NULL);
    case PID:
        return cell_id(lane->pid);
    case THREAD:
        return cell_id(lane->tid);
    case DEPTH:
        return cell_integer(level);
    case NAME:
        return table_indent(
            table,
            cell_frame(&table->request.display,
                       timeline_frame(timeline, timeline_node_at(timeline, slice->node, level)),
                       arena),
            MIN(level, DEEPEST_INDENT), arena);
    default:
        return time_cell(timeline, lane,
                         (struct span){ slice->start_ms, end_of(timeline, opening->slice, level) },
                         field);
    }
}

static void release(void *state)
{
    struct stretch_rows *rows = state;

    timeline_free(&rows->timeline);
    ARRAY_FREE(rows->openings);
}

const struct table_type timeline_table = {
    .name = "timeline",
    .summary = "which frames each thread was in, in time order",
    .examples = "stackdive timeline app.nettrace --thread 1234 --start 2s --end 2.5s\n"
                "stackdive timeline app.etl --rows '*.OnClick' --fail-if 'duration_ms > 100'\n",
    .words = WORDS_INCLUDE,
    .options = TREE_OPTIONS | OPTIONS_DEPTH | OPTIONS_MIN_PERCENT | OPTIONS_BY,
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .state_size = sizeof(struct stretch_rows),
    .build = build,
    .cell = cell,
    .release = release,
    .first_source = "thread-time",
    .orders = { [BY_TIME] = "time", [BY_THREAD] = "thread" },
    .missing_reason = missing_reason,
};
