/*
 * `regions`: a row for each definition, or with --by for each part of each. The view has both, with
 * the parts below their region, and then the time that the regions leave.
 */
#include "tables/regions.h"

#include "base/number.h"
#include "pattern/patterns.h"
#include "query/filter/region_filter.h"

#include <inttypes.h>
#include <math.h>

enum { PARTS_SHOWN = 10, REASONS_SHOWN = 12, LABELS_PER_REASON = 3 };

enum {
    /* Every row has these figures. */
    COUNT,
    SUM,
    WALL,
    MAXIMUM,
    UNMATCHED,
    START,
    STOP,
    /* These are of the row's region. */
    PATH,
    ORPHANS,
    LABEL,
    GUID_TEXT,
    DEPTH,
    CONTAINER,
    METADATA,
    REASON,
    /* These are of a part. */
    PROCESS,
    THREAD,
    NUMBER,
    PARENT,
    NESTING,
    PART_NAME,
    /* Only the view has the rest. */
    VIEWED_NAME,
    DESCRIPTION,
};

#define FIGURE_COLUMNS \
    { "path", NULL, COLUMN_TEXT, PATH, IS_NAME }, { "count", "Count", COLUMN_COUNT, COUNT, 0 }, \
        { "sum_ms", "Sum ms", COLUMN_MS, SUM, NEEDS_ROOM | COMPARED }, \
        { "wall_ms", "Wall ms", COLUMN_MS, WALL, 0 }, { "max_ms", NULL, COLUMN_MS, MAXIMUM, 0 }, \
        { "unmatched", "Unmatched", COLUMN_COUNT, UNMATCHED, PRINTED_ONLY }, \
        { "first_start_ms", "From ms", COLUMN_MS, START, PRINTED_ONLY }, \
    { \
        "last_stop_ms", NULL, COLUMN_MS, STOP, 0 \
    }

static const struct column whole_columns[] = {
    FIGURE_COLUMNS,
    { "without_parent", NULL, COLUMN_COUNT, ORPHANS, 0 },
    { "name", "Region", COLUMN_TEXT, LABEL, IS_NAME },
    { "guid", NULL, COLUMN_TEXT, GUID_TEXT, 0 },
    { "depth", NULL, COLUMN_ID, DEPTH, 0 },
    { "container", NULL, COLUMN_BOOL, CONTAINER, 0 },
    { "metadata", NULL, COLUMN_TEXT, METADATA, 0 },
    { "reason", NULL, COLUMN_TEXT, REASON, 0 },
};

static const struct column part_columns[] = {
    FIGURE_COLUMNS,
    { "process", NULL, COLUMN_ID, PROCESS, 0 },
    { "thread", NULL, COLUMN_ID, THREAD, 0 },
    { "instance", NULL, COLUMN_ID, NUMBER, 0 },
    { "parent_instance", NULL, COLUMN_ID, PARENT, 0 },
    { "nesting", NULL, COLUMN_ID, NESTING, 0 },
    { "region", "Region", COLUMN_TEXT, LABEL, IS_NAME },
    { "name", "Part", COLUMN_TEXT, PART_NAME, IS_NAME },
};

static const struct column view_columns[] = {
    FIGURE_COLUMNS,
    { NULL, NULL, COLUMN_TEXT, LABEL, IS_NAME },
    { NULL, "Region", COLUMN_TEXT, VIEWED_NAME, IS_NAME | HAS_FOLD_MARK },
    { NULL, NULL, COLUMN_TEXT, DESCRIPTION, DESCRIBES },
    { NULL, "", COLUMN_SPANS, COUNT, 0 },
};

struct region_row {
    const struct region *region; /* NULL for time that the regions leave, which has `label` */
    const struct region_part *part; /* NULL on the region's own row */
    const struct region_figures *figures;
    const char *label;
    uint32_t parent;
    unsigned traits;
};

struct region_rows {
    struct regions *in_scope, *in_chosen; /* the second is NULL without --region */
    const struct regions *shown;
    ARRAY(struct region_row) rows;
};

/* Returns how many of the region's parts are hidden, because `room` was too small for them. */
static size_t add_parts(struct table *table, const struct region *region, uint32_t parent,
                        size_t room)
{
    struct region_rows *state = table->state;
    struct region_part *parts;
    size_t count = region_split(region, (enum region_split)table->order, &table->arena, &parts);
    /* Below its region, one nameless part would only repeat it. */
    if (parent != NONE && count == 1 && table->order == SPLIT_BY_NAME && !*parts[0].first->name)
        return 0;
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(state->rows, (struct region_row){ region, &parts[i], &parts[i].figures, NULL,
                                                     parent, i < room ? 0 : ROW_IS_HIDDEN });
    return count - MIN(count, room);
}

static void add_only_parts(struct table *table, const struct regions *regions)
{
    const struct display *display = &table->request.display;
    bool shows_all = !display_is_for_people(display) || display->unlimited ||
                     display->limit.is_set || display->rows.count;
    size_t hidden = 0;
    for (size_t i = 0; i < regions->count; i++)
        hidden += add_parts(table, &regions->items[i], NONE, shows_all ? SIZE_MAX : PARTS_SHOWN);
    if (hidden)
        table_note(table, "Each region shows at most %d parts; --unlimited shows the other %s.",
                   PARTS_SHOWN, number_grouped((double)hidden, 0).text);
}

static bool holds_instances(const struct regions *regions, uint32_t first)
{
    for (uint32_t i = first; i < regions->items[first].end; i++)
        if (regions->items[i].figures.count > 0 || regions->items[i].figures.unmatched > 0)
            return true;
    return false;
}

/* A comparison keeps every region in its place, since the other trace may have it. */
static bool is_folded_away(const struct table *table, const struct regions *regions, uint32_t index)
{
    return table->request.is_view && !table->request.stacks.baseline->total &&
           !holds_instances(regions, index);
}

/* The view gathers the regions that never occurred under one closed row. */
static void add_empty_regions(struct table *table, const struct regions *regions)
{
    static const struct region_figures nothing = { 0 };
    struct region_rows *state = table->state;
    uint32_t heading = (uint32_t)state->rows.count;
    uint32_t *row_of = allocate(regions->count, sizeof *row_of);
    for (uint32_t i = 0; i < regions->count; i++) {
        const struct region *region = &regions->items[i];
        row_of[i] = heading;
        if (!is_folded_away(table, regions, i))
            continue;
        if (state->rows.count == heading)
            ARRAY_PUSH(state->rows,
                       (struct region_row){ NULL, NULL, &nothing, "(not in this trace)", NONE, 0 });
        row_of[i] = (uint32_t)state->rows.count;
        ARRAY_PUSH(state->rows, (struct region_row){
                                    region, NULL, &region->figures, NULL,
                                    region->parent == NONE ? heading : row_of[region->parent], 0 });
    }
    free(row_of);
}

/* In the view, a region's parts follow the regions inside it. */
static void add_regions(struct table *table, const struct regions *regions)
{
    struct region_rows *state = table->state;
    uint32_t *row_of = allocate(regions->count, sizeof *row_of);
    for (uint32_t i = 0; i < regions->count; i++) {
        const struct region *region = &regions->items[i];
        bool is_open = region->end > i + 1 && region->figures.count > 0;
        row_of[i] = (uint32_t)state->rows.count;
        if (!is_folded_away(table, regions, i))
            ARRAY_PUSH(state->rows,
                       (struct region_row){ region, NULL, &region->figures, NULL,
                                            region->parent == NONE ? NONE : row_of[region->parent],
                                            is_open ? ROW_STARTS_OPEN : 0 });
        for (uint32_t done = i;
             table->request.is_view && done != NONE && regions->items[done].end == i + 1;
             done = regions->items[done].parent)
            add_parts(table, &regions->items[done], row_of[done], SIZE_MAX);
    }
    free(row_of);
}

static void add_remainder(struct region_rows *state, const struct region_figures *figures,
                          const char *label)
{
    if (figures->count > 0)
        ARRAY_PUSH(state->rows, (struct region_row){ NULL, NULL, figures, label, NONE, 0 });
}

/* The regions that share a reason, and so a line. */
struct reason {
    const char *labels;
    size_t count;
};

/* Leaves out the regions that --rows does not ask about. */
static void note_reasons(struct table *table, const struct regions *regions)
{
    struct intern texts = { 0 };
    struct reason reasons[REASONS_SHOWN] = { 0 };
    struct patterns rows = { 0 };
    struct error reported_by_table = { 0 };
    patterns_add_all(&rows, table->request.display.rows, &reported_by_table);

    for (size_t i = 0; i < regions->count; i++) {
        const struct region *region = &regions->items[i];
        if (!region->why || (patterns_given(&rows) && !patterns_match(&rows, region->label) &&
                             !patterns_match(&rows, region->path)))
            continue;
        uint32_t id = intern_add(&texts, bytes_of_text(region->why));
        if (id < REASONS_SHOWN && ++reasons[id].count <= LABELS_PER_REASON)
            reasons[id].labels =
                reasons[id].labels
                    ? arena_format(&table->arena, "%s, %s", reasons[id].labels, region->label)
                    : region->label;
    }

    uint32_t count = intern_count(&texts);
    for (uint32_t id = 0; id < MIN(count, REASONS_SHOWN); id++) {
        double more = (double)reasons[id].count - LABELS_PER_REASON;
        table_note(table, "%s%s: %s.", reasons[id].labels,
                   more > 0
                       ? arena_format(&table->arena, " and %s more", number_grouped(more, 0).text)
                       : "",
                   intern_text(&texts, id));
    }
    if (count > REASONS_SHOWN)
        table_note(table, "There are %s more reasons; JSON and CSV give each region's.",
                   number_grouped(count - REASONS_SHOWN, 0).text);
    patterns_free(&rows);
    intern_free(&texts);
}

static void note_time_outside(struct table *table, const struct regions *regions)
{
    const char *apart = "";
    if (regions->shutdown.wall_ms + regions->rundown.wall_ms >= 0.05)
        apart = arena_format(&table->arena, ", not counting shutdown (%s ms) and rundown (%s ms)",
                             number_grouped(regions->shutdown.wall_ms, 1).text,
                             number_grouped(regions->rundown.wall_ms, 1).text);
    table_note(table, "No region covers %s of %s ms%s.",
               number_grouped(regions->uncovered.wall_ms, 1).text,
               number_grouped(regions->range.stop_ms - regions->range.start_ms, 1).text, apart);
}

static bool starts_inside(void *context, const struct region_instance *instance)
{
    return region_filter_holds(context, instance->tid, instance->span.start_ms);
}

/* Under --region, only the instances that start inside the chosen regions count. */
static bool find_regions(struct table *table, struct progress *progress, struct error *error)
{
    struct region_rows *state = table->state;
    const struct query *query = &table->request.query;
    state->shown = state->in_scope = query_regions(table->request.document, query, progress, error);
    if (!state->in_scope)
        return false;
    warnings_add_all(&table->warnings, &state->in_scope->warnings);
    if (!query_has_spans(&query->selection))
        return true;

    struct region_filter *filter =
        region_filter_new(table->request.document, query, &table->warnings, progress, error);
    if (!filter)
        return false;
    struct region_scope scope = { { -INFINITY, INFINITY }, starts_inside, filter };
    state->shown = state->in_chosen = regions_narrow(state->in_scope, &scope);
    region_filter_free(filter);
    return true;
}

static void add_view_rows(struct table *table, const struct regions *regions)
{
    struct region_rows *state = table->state;
    table_set_columns(table, view_columns, COUNT_OF(view_columns));
    table_set_title(
        table, VIEWED_NAME,
        arena_format(&table->arena, "Region, by %s", table->type->orders[table->order]));
    add_regions(table, regions);
    if (!state->in_chosen) {
        add_remainder(state, &regions->uncovered, "(in no region)");
        add_remainder(state, &regions->shutdown, "(shutdown)");
        add_remainder(state, &regions->rundown, "(rundown)");
    }
    add_empty_regions(table, regions);
}

static bool build(struct table *table, struct progress *progress, struct error *error)
{
    struct region_rows *state = table->state;
    if (table->request.is_view && !table->request.document->events)
        return true;
    if (!find_regions(table, progress, error))
        return false;
    const struct regions *regions = state->shown;
    if (table->request.is_view) {
        add_view_rows(table, regions);
    } else if (table->request.display.by) {
        table_set_columns(table, part_columns, COUNT_OF(part_columns));
        add_only_parts(table, regions);
    } else {
        add_regions(table, regions);
    }
    table->row_count = state->rows.count;
    table->layout.unit = "ms";
    table->layout.total = table->layout.gate_total =
        regions->range.stop_ms - regions->range.start_ms;
    if (table->request.document->events && !state->in_chosen)
        note_time_outside(table, regions);
    if (table->request.document->events)
        note_reasons(table, regions);
    return true;
}

static const struct region_row *row_at(const struct table *table, uint64_t row)
{
    return &((const struct region_rows *)table->state)->rows.items[row];
}

static struct number_text short_time(double ms)
{
    return number_grouped(ms, ms >= 100000 ? 0 : ms >= 1 || ms == 0 ? 1 : 3);
}

static struct cell time_cell(const struct table *table, const struct region_figures *figures,
                             double ms, struct arena *arena)
{
    if (!table->request.is_view)
        return cell_number(ms);
    return cell_shown_as(cell_number(ms),
                         figures->count ? arena_text(arena, short_time(ms).text) : "");
}

static struct cell figure_cell(const struct table *table, const struct region_figures *figures,
                               unsigned field, struct arena *arena)
{
    struct spans spans = figures->spans;
    switch (field) {
    case COUNT:
        return cell_integer((int64_t)figures->count);
    case SUM:
        return time_cell(table, figures, figures->sum_ms, arena);
    case WALL:
        return time_cell(table, figures, figures->wall_ms, arena);
    case MAXIMUM:
        return cell_or(cell_number(figures->count ? figures->max_ms : NAN), NULL_NONE);
    case UNMATCHED:
        return cell_shown_as(cell_integer((int64_t)figures->unmatched),
                             figures->unmatched ? NULL : "");
    case START:
        return cell_or(cell_number(spans.count ? spans.items[0].start_ms : NAN), NULL_NONE);
    default:
        return cell_or(cell_number(spans.count ? spans.items[spans.count - 1].stop_ms : NAN),
                       NULL_NONE);
    }
}

static struct cell label_cell(const struct table *table, const struct region *region,
                              struct arena *arena)
{
    struct cell cell = table_indent(table, cell_text(region->label), region->depth, arena);
    if (region->orphan_count)
        cell.shown = arena_format(arena, "%s (%s outside its parent)", region->label,
                                  number_grouped((double)region->orphan_count, 0).text);
    return cell;
}

static struct cell region_cell(const struct table *table, const struct region_row *row,
                               unsigned field, struct arena *arena)
{
    const struct region *region = row->region;
    switch (field) {
    case PATH:
        return cell_text(region->path);
    case ORPHANS:
        return cell_integer((int64_t)region->orphan_count);
    case LABEL:
        return row->part ? cell_text(region->label) : label_cell(table, region, arena);
    case GUID_TEXT:
        return cell_text(guid_format(&region->guid, arena_allocate(arena, GUID_TEXT_SIZE, 1)));
    case DEPTH:
        return cell_integer(region->depth);
    case CONTAINER:
        return cell_text(region->is_container ? "true" : "false");
    case METADATA:
        return cell_text(*region->metadata ? region->metadata : NULL);
    default:
        return cell_or(cell_text(region->why), NULL_NONE);
    }
}

static struct cell part_name_cell(enum region_split by, const struct region_instance *first,
                                  struct arena *arena)
{
    if (by == SPLIT_BY_THREAD)
        return cell_text(arena_format(arena, "Thread %" PRId64, first->tid));
    if (by == SPLIT_BY_NAME)
        return cell_shown_as(cell_text(first->name), *first->name ? NULL : "(no name)");
    return cell_shown_as(cell_text(first->name),
                         arena_format(arena, "%*s#%" PRIu32 "%s%s%s%s",
                                      2 * (int)MIN(first->nesting, 20), "", first->number,
                                      *first->name ? " " : "", first->name,
                                      first->is_open ? " (never stopped)" : "",
                                      first->is_orphan ? " (outside its parent)" : ""));
}

static struct cell part_cell(enum region_split by, const struct region_instance *first,
                             unsigned field, struct arena *arena)
{
    if (field == PART_NAME)
        return part_name_cell(by, first, arena);
    if (by != SPLIT_BY_NAME && field <= THREAD)
        return cell_id(field == PROCESS ? first->pid : first->tid);
    if (by != SPLIT_BY_INSTANCE)
        return (struct cell){ 0 };
    if (field == PARENT)
        return cell_or(cell_id(first->parent_number ? (int64_t)first->parent_number : NO_ID),
                       NULL_NONE);
    return cell_integer(field == NUMBER ? first->number : first->nesting);
}

static enum tone tone_of(const struct region_row *row)
{
    return row->figures->count == 0 || !row->region ? TONE_FAINT : TONE_PLAIN;
}

static struct cell viewed_name_cell(const struct table *table, const struct region_row *row,
                                    struct arena *arena)
{
    if (!row->region)
        return cell_in(cell_text(row->label), TONE_FAINT);
    if (!row->part) {
        struct cell cell = cell_in(label_cell(table, row->region, arena), tone_of(row));
        cell.guide = row->region->why && row->figures->count ? "! " : NULL;
        return cell;
    }
    struct cell cell = part_name_cell((enum region_split)table->order, row->part->first, arena);
    cell.keeps_end = true;
    return cell_in(cell, TONE_ACCENT);
}

static struct cell cell(const struct table *table, uint64_t index, unsigned field,
                        struct arena *arena)
{
    const struct region_row *row = row_at(table, index);
    if (field < PATH)
        return cell_in(figure_cell(table, row->figures, field, arena), tone_of(row));
    if (field == VIEWED_NAME || (field == DESCRIPTION && row->part))
        return viewed_name_cell(table, row, arena);
    if (!row->region)
        return (struct cell){ 0 };
    if (field == DESCRIPTION && row->region->why)
        return cell_in(cell_text(row->region->why), TONE_WARNING);
    if (field == DESCRIPTION)
        return (struct cell){ CELL_TEXT, .text = row->region->path, .keeps_end = true };
    return field < PROCESS
               ? region_cell(table, row, field, arena)
               : part_cell((enum region_split)table->order, row->part->first, field, arena);
}

static uint32_t parent(const struct table *table, uint64_t row)
{
    return row_at(table, row)->parent;
}

static unsigned traits(const struct table *table, uint64_t row)
{
    return row_at(table, row)->traits;
}

static size_t index_of(const struct table *table, const struct region *region)
{
    return (size_t)(region - ((const struct region_rows *)table->state)->shown->items);
}

/* A path need not be unique, so a region is known by its place among the definitions too. */
static uint64_t key(const struct table *table, uint64_t index)
{
    const struct region_row *row = row_at(table, index);
    uint64_t hash = bytes_hash(bytes_of_text(row->region ? row->region->path : row->label));
    hash += row->region ? index_of(table, row->region) : 0;
    if (!row->part)
        return hash;
    const struct region_instance *first = row->part->first;
    return hash_number(hash + table->order) +
           (table->order == SPLIT_BY_NAME     ? bytes_hash(bytes_of_text(first->name))
            : table->order == SPLIT_BY_THREAD ? (uint64_t)first->tid
                                              : first->number);
}

static struct spans spans(const struct table *table, uint64_t row, struct arena *arena)
{
    (void)arena;
    return row_at(table, row)->figures->spans;
}

static bool drill(const struct table *table, uint64_t index, struct drill *drill)
{
    const struct region_row *row = row_at(table, index);
    struct query_selection *selection = &drill->query->selection;
    struct spans spans = row->figures->spans;
    if (drill->kind == DRILL_DROP || row->figures->count == 0)
        return false;
    drill->view = "tree";
    if (row->region) {
        selection->regions = texts_with(
            drill->arena, (struct texts){ 0 },
            region_selector(drill->arena, ((const struct region_rows *)table->state)->shown,
                            index_of(table, row->region), (enum region_split)table->order,
                            row->part));
    } else if (spans.count == 1) {
        selection->start_ms = (struct optional){ true, spans.items[0].start_ms };
        selection->end_ms = (struct optional){ true, spans.items[0].stop_ms };
    } else {
        drill->refusal = "This time is in many pieces: pick one of them with t.";
    }
    return true;
}

static bool details(struct table *table, uint64_t index, struct details *details,
                    struct progress *progress, struct error *error)
{
    (void)progress, (void)error;
    const struct region_row *row = row_at(table, index);
    const struct region_figures *figures = row->figures;
    struct cell name = viewed_name_cell(table, row, &details->arena);
    details->title = "Region";
    details_add(details, NULL, "%s", name.shown ? name.shown : name.text);
    details_add(details, "count", "%s", number_grouped((double)figures->count, 0).text);
    details_add(details, "sum", "%s ms, where overlap counts twice",
                short_time(figures->sum_ms).text);
    details_add(details, "wall", "%s ms", short_time(figures->wall_ms).text);
    details_add(details, "longest", "%s ms", short_time(figures->max_ms).text);
    if (!row->region)
        return true;
    details_add(details, "path", "%s", row->region->path);
    if (figures->unmatched > 0)
        details_add(details, "unmatched", "%" PRIu64, figures->unmatched);
    if (*row->region->metadata)
        details_add(details, "metadata", "%s", row->region->metadata);
    if (row->region->why)
        details_add(details, "note", "%s", row->region->why);
    return true;
}

/* To a gate on how often a region occurs, "never" is an answer. To one on its time, it is none. */
static bool gates_only_count(struct gates gates)
{
    for (size_t i = 0; i < gates.count; i++)
        if (gates.items[i].type != COLUMN_COUNT && !gate_counts_rows(&gates.items[i]))
            return false;
    return true;
}

/* Judges the regions that `pattern` chooses, or all for NULL. False when it chooses none. */
static bool check_regions(const struct region_check *check, const char *pattern)
{
    const struct regions *regions = check->regions;
    const char *label = check->name;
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
            warn_file(check->blind_spots, WARNING_INCOMPLETE, label,
                      "the region %s could not occur in this trace (%s); record its events, or "
                      "choose other regions with --rows",
                      region->label, region->why ? region->why : "nothing in it could");
        else if (region->coverage == REGION_PROVIDER_RECORDED && !(absent && absent->why))
            absent = region;
    }
    if (absent && !has_instance && !gates_only_count(check->gates))
        warn_file(check->blind_spots, WARNING_INCOMPLETE, label,
                  "the region %s never ran, so there is no time to judge (%s); record a run in "
                  "which it does",
                  absent->label, absent->why ? absent->why : "nothing in it did");
    patterns_free(&patterns);
    return has_chosen;
}

bool find_missing_regions(const struct region_check *check, struct texts rows, bool is_split)
{
    if (!check->has_events || check->gates.count == 0)
        return true;
    if (rows.count == 0)
        check_regions(check, NULL);
    for (size_t i = 0; i < rows.count; i++) {
        if (check_regions(check, rows.items[i]))
            continue;
        /* The pattern may then be about the names of instances, of any region. */
        if (is_split && check->gates.items[0].rows == 0)
            check_regions(check, NULL);
        else if (!is_split)
            warn(check->blind_spots, WARNING_INCOMPLETE,
                 "no region is called '%s'; `stackdive regions` lists them, and --regions FILE "
                 "defines others",
                 rows.items[i]);
    }
    return check->regions->count > 0;
}

static void conclude(struct table *table, struct gates gates)
{
    const struct display *display = &table->request.display;
    const struct document *document = table->request.document;
    struct region_check check = { input_name(document->input), document->events != NULL,
                                  ((const struct region_rows *)table->state)->shown, gates,
                                  &table->blind_spots };
    table->has_no_data = !find_missing_regions(&check, display->rows, display->by != NULL);
}

static const char *missing_reason(const struct table_request *request)
{
    return request->document->events
               ? NULL
               : "Regions are made of events, which only ETL and nettrace files have.";
}

static void release(void *context)
{
    struct region_rows *state = context;
    ARRAY_FREE(state->rows);
    regions_free(state->in_chosen);
    regions_free(state->in_scope);
}

const struct table_type regions_table = {
    .name = "regions",
    .summary = "time in WPA regions of interest, or in JIT, GC pauses and assembly loading",
    .examples = "stackdive regions app.nettrace\n"
                "stackdive regions start.etl --regions PowerShell.Regions.xml --by name\n"
                "stackdive regions app.nettrace JIT --fail-if 'sum_ms > 250'\n",
    .words = WORDS_ROWS,
    .first_source = "exceptions",
    .options = TIMED_OPTIONS | OPTIONS_BY,
    .columns = whole_columns,
    .column_count = COUNT_OF(whole_columns),
    .state_size = sizeof(struct region_rows),
    .build = build,
    .cell = cell,
    .release = release,
    .orders = { [SPLIT_BY_NAME] = "name",
                [SPLIT_BY_THREAD] = "thread",
                [SPLIT_BY_INSTANCE] = "instance" },
    .missing_reason = missing_reason,
    .parent = parent,
    .traits = traits,
    .key = key,
    .spans = spans,
    .drill = drill,
    .details = details,
    .conclude = conclude,
    .view.hints = "Enter its stacks  Space fold  > split  d details  t time  p process  / search",
    .view.words_option = "region",
};
