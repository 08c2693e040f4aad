/* The `regions` report: a row for each definition, or for each part of each with --by. */
#include "report/report.h"

#include "base/number.h"
#include "pattern/patterns.h"
#include "query/filter/region_filter.h"
#include "report/blind_spots.h"

#include <inttypes.h>
#include <math.h>

enum { PARTS_SHOWN = 10, REASONS_SHOWN = 12, LABELS_PER_REASON = 3 };

enum { PATH, COUNT, SUM, WALL, MAXIMUM, UNMATCHED, START, STOP, SHARED_COLUMNS };
enum {
    ORPHANS = SHARED_COLUMNS,
    LABEL,
    GUID_TEXT,
    DEPTH,
    CONTAINER,
    METADATA,
    REASON,
    WHOLE_COLUMNS
};
enum { PROCESS = SHARED_COLUMNS, THREAD, NUMBER, PARENT, NESTING, REGION, NAME, PART_COLUMNS };

#define FIGURE_COLUMNS \
    [PATH] = { "path", NULL, COLUMN_TEXT, true }, \
    [COUNT] = { "count", "Count", COLUMN_COUNT, false }, \
    [SUM] = { "sum_ms", "Sum ms", COLUMN_MS, false }, \
    [WALL] = { "wall_ms", "Wall ms", COLUMN_MS, false }, \
    [MAXIMUM] = { "max_ms", NULL, COLUMN_MS, false }, \
    [UNMATCHED] = { "unmatched", "Unmatched", COLUMN_COUNT, false }, \
    [START] = { "first_start_ms", "From ms", COLUMN_MS, false }, \
    [STOP] = { "last_stop_ms", NULL, COLUMN_MS, false }

static const struct column whole_columns[WHOLE_COLUMNS] = {
    FIGURE_COLUMNS,
    [ORPHANS] = { "without_parent", NULL, COLUMN_COUNT, false },
    [LABEL] = { "name", "Region", COLUMN_TEXT, true },
    [GUID_TEXT] = { "guid", NULL, COLUMN_TEXT, false },
    [DEPTH] = { "depth", NULL, COLUMN_ID, false },
    [CONTAINER] = { "container", NULL, COLUMN_BOOL, false },
    [METADATA] = { "metadata", NULL, COLUMN_TEXT, false },
    [REASON] = { "reason", NULL, COLUMN_TEXT, false },
};

static const struct column part_columns[PART_COLUMNS] = {
    FIGURE_COLUMNS,
    [PROCESS] = { "process", NULL, COLUMN_ID, false },
    [THREAD] = { "thread", NULL, COLUMN_ID, false },
    [NUMBER] = { "instance", NULL, COLUMN_ID, false },
    [PARENT] = { "parent_instance", NULL, COLUMN_ID, false },
    [NESTING] = { "nesting", NULL, COLUMN_ID, false },
    [REGION] = { "region", "Region", COLUMN_TEXT, true },
    [NAME] = { "name", "Part", COLUMN_TEXT, true },
};

static void set_figures(struct cell *cells, const struct region *region,
                        const struct region_figures *figures)
{
    struct spans spans = figures->spans;
    cells[PATH] = cell_text(region->path);
    cells[COUNT] = cell_integer((int64_t)figures->count);
    cells[SUM] = cell_number(figures->sum_ms);
    cells[WALL] = cell_number(figures->wall_ms);
    cells[MAXIMUM] = cell_or(cell_number(figures->count ? figures->max_ms : NAN), NULL_NONE);
    cells[UNMATCHED] = cell_integer((int64_t)figures->unmatched);
    cells[UNMATCHED].shown = figures->unmatched ? NULL : "";
    cells[START] = cell_or(cell_number(spans.count ? spans.items[0].start_ms : NAN), NULL_NONE);
    cells[STOP] =
        cell_or(cell_number(spans.count ? spans.items[spans.count - 1].stop_ms : NAN), NULL_NONE);
}

static void add_whole(struct report_run *run, const struct region *region)
{
    struct cell cells[WHOLE_COLUMNS] = { 0 };
    char guid[GUID_TEXT_SIZE];
    set_figures(cells, region, &region->figures);
    cells[ORPHANS] = cell_integer((int64_t)region->orphan_count);
    cells[LABEL] = cell_text(region->label);
    cells[LABEL].guide = arena_format(&run->arena, "%*s", 2 * (int)region->depth, "");
    if (region->orphan_count)
        cells[LABEL].shown = arena_format(&run->arena, "%s (%s outside its parent)", region->label,
                                          number_grouped((double)region->orphan_count, 0).text);
    cells[GUID_TEXT] = cell_text(guid_format(&region->guid, guid));
    cells[DEPTH] = cell_integer(region->depth);
    cells[CONTAINER] = cell_text(region->is_container ? "true" : "false");
    cells[METADATA] = cell_text(*region->metadata ? region->metadata : NULL);
    cells[REASON] = cell_or(cell_text(region->why), NULL_NONE);
    table_add(run->table, cells);
}

/* The rows of one region under --by. */
struct parts {
    struct report_run *run;
    const struct region *region;
    enum region_split by;
    size_t room; /* for more rows that show */
    uint64_t hidden;
    struct arena arena;
};

static void describe_instance(struct parts *parts, struct cell *cells,
                              const struct region_instance *instance)
{
    cells[NUMBER] = cell_integer(instance->number);
    cells[PARENT] = cell_or(
        cell_id(instance->parent_number ? (int64_t)instance->parent_number : NO_ID), NULL_NONE);
    cells[NESTING] = cell_integer(instance->nesting);
    cells[NAME].shown =
        arena_format(&parts->arena, "%*s#%" PRIu32 "%s%s%s%s", 2 * (int)MIN(instance->nesting, 20),
                     "", instance->number, *instance->name ? " " : "", instance->name,
                     instance->is_open ? " (never stopped)" : "",
                     instance->is_orphan ? " (outside its parent)" : "");
}

static void add_part(struct parts *parts, const struct region_part *part)
{
    const struct region_instance *first = part->first;
    struct cell cells[PART_COLUMNS] = { 0 };
    set_figures(cells, parts->region, &part->figures);
    cells[REGION] = cell_text(parts->region->label);
    cells[NAME] = cell_text(first->name);
    cells[NAME].shown = *first->name ? NULL : "(no name)";
    if (parts->by != SPLIT_BY_NAME) {
        cells[PROCESS] = cell_id(first->pid);
        cells[THREAD] = cell_id(first->tid);
    }
    if (parts->by == SPLIT_BY_THREAD)
        cells[NAME] = cell_text(arena_format(&parts->arena, "Thread %" PRId64, first->tid));
    else if (parts->by == SPLIT_BY_INSTANCE)
        describe_instance(parts, cells, first);

    if (parts->room) {
        parts->room--;
        table_add(parts->run->table, cells);
    } else {
        parts->hidden++;
        table_add_hidden(parts->run->table, cells);
    }
}

static void add_parts(struct parts *parts)
{
    struct region_part *list;
    size_t count = region_split(parts->region, parts->by, &parts->arena, &list);
    for (size_t i = 0; i < count; i++)
        add_part(parts, &list[i]);
}

static void add_split_rows(struct report_run *run, const struct regions *regions,
                           enum region_split by)
{
    const struct options *options = run->options;
    bool shows_all = !report_is_for_people(options) || options->display.unlimited ||
                     options->display.limit.is_set || options->display.rows.count;
    struct parts parts = { .run = run, .by = by };
    for (size_t i = 0; i < regions->count; i++) {
        parts.region = &regions->items[i];
        parts.room = shows_all ? SIZE_MAX : PARTS_SHOWN;
        add_parts(&parts);
        arena_free(&parts.arena);
    }
    if (parts.hidden)
        table_note(run->table,
                   "Each region shows at most %d parts; --unlimited shows the other %s.",
                   PARTS_SHOWN, number_grouped((double)parts.hidden, 0).text);
}

/* The regions that share a reason, and so a line. */
struct reason {
    const char *labels;
    size_t count;
};

/* Leaves out the regions that --rows does not ask about. */
static void note_reasons(struct report_run *run, const struct regions *regions)
{
    struct intern texts = { 0 };
    struct reason reasons[REASONS_SHOWN] = { 0 };
    struct patterns rows = { 0 };
    struct error reported_by_table = { 0 };
    patterns_add_all(&rows, run->options->display.rows, &reported_by_table);

    for (size_t i = 0; i < regions->count; i++) {
        const struct region *region = &regions->items[i];
        if (!region->why || (patterns_given(&rows) && !patterns_match(&rows, region->label) &&
                             !patterns_match(&rows, region->path)))
            continue;
        uint32_t id = intern_add(&texts, bytes_of_text(region->why));
        if (id < REASONS_SHOWN && ++reasons[id].count <= LABELS_PER_REASON)
            reasons[id].labels =
                reasons[id].labels
                    ? arena_format(&run->arena, "%s, %s", reasons[id].labels, region->label)
                    : region->label;
    }

    uint32_t count = intern_count(&texts);
    for (uint32_t id = 0; id < MIN(count, REASONS_SHOWN); id++) {
        double more = (double)reasons[id].count - LABELS_PER_REASON;
        table_note(
            run->table, "%s%s: %s.", reasons[id].labels,
            more > 0 ? arena_format(&run->arena, " and %s more", number_grouped(more, 0).text) : "",
            intern_text(&texts, id));
    }
    if (count > REASONS_SHOWN)
        table_note(run->table, "There are %s more reasons; JSON and CSV give each region's.",
                   number_grouped(count - REASONS_SHOWN, 0).text);
    patterns_free(&rows);
    intern_free(&texts);
}

static void note_time_outside(struct report_run *run, const struct regions *regions)
{
    const char *apart = "";
    if (regions->shutdown.wall_ms + regions->rundown.wall_ms >= 0.05)
        apart = arena_format(&run->arena, ", not counting shutdown (%s ms) and rundown (%s ms)",
                             number_grouped(regions->shutdown.wall_ms, 1).text,
                             number_grouped(regions->rundown.wall_ms, 1).text);
    table_note(run->table, "No region covers %s of %s ms%s.",
               number_grouped(regions->uncovered.wall_ms, 1).text,
               number_grouped(regions->range.stop_ms - regions->range.start_ms, 1).text, apart);
}

static bool starts_inside(void *context, const struct region_instance *instance)
{
    return region_filter_holds(context, instance->tid, instance->span.start_ms);
}

/* For --region: only the instances that start inside the chosen regions. */
static struct regions *inside_chosen(struct report_run *run, const struct regions *regions,
                                     struct error *error)
{
    struct region_filter *filter = region_filter_new(run->document, &run->options->query,
                                                     &run->warnings, run->progress, error);
    if (!filter)
        return NULL;
    struct region_scope scope = { { -INFINITY, INFINITY }, starts_inside, filter };
    struct regions *inside = regions_narrow(regions, &scope);
    region_filter_free(filter);
    return inside;
}

static bool write_table(struct report_run *run, const struct regions *regions, enum region_split by,
                        struct error *error)
{
    bool is_split = run->options->display.by != NULL;
    double range_ms = regions->range.stop_ms - regions->range.start_ms;
    struct table_layout layout = { .columns = is_split ? part_columns : whole_columns,
                                   .column_count = is_split ? PART_COLUMNS : WHOLE_COLUMNS,
                                   .unit = "ms",
                                   .total = range_ms,
                                   .gate_total = range_ms };
    if (!table_begin(run->table, &layout, error))
        return false;

    if (is_split)
        add_split_rows(run, regions, by);
    for (size_t i = 0; !is_split && i < regions->count; i++)
        add_whole(run, &regions->items[i]);
    find_missing_regions(run, run->document, regions, is_split);
    if (run->document->events) {
        if (!run->options->query.selection.regions.count)
            note_time_outside(run, regions);
        note_reasons(run, regions);
    }
    return true;
}

static bool run_regions(struct report_run *run, struct error *error)
{
    static const enum region_split splits[] = { SPLIT_BY_NAME, SPLIT_BY_THREAD, SPLIT_BY_INSTANCE };
    unsigned key;
    if (!report_choose_key(run->options, "name|thread|instance", &key, error))
        return false;
    struct regions *regions =
        query_regions(run->document, &run->options->query, run->progress, error);
    if (!regions)
        return false;
    warnings_add_all(&run->warnings, &regions->warnings);

    struct regions *inside =
        run->options->query.selection.regions.count ? inside_chosen(run, regions, error) : NULL;
    const struct regions *shown = run->options->query.selection.regions.count ? inside : regions;
    bool ok = shown && write_table(run, shown, splits[key], error);
    regions_free(inside);
    regions_free(regions);
    return ok;
}

const struct report regions_report = {
    .name = "regions",
    .summary = "time in WPA regions of interest, or in JIT, GC pauses and assembly loading",
    .examples = "stackdive regions app.nettrace\n"
                "stackdive regions start.etl --regions PowerShell.Regions.xml --by name\n"
                "stackdive regions app.nettrace JIT --fail-if 'sum_ms > 250'\n",
    .words = WORDS_ROWS,
    .first_source = "exceptions",
    .run = run_regions,
};
