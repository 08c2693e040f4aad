/* The lanes above the threads: the pauses of the GC, regions, and operations. */
#include "query/collections.h"
#include "query/filter/region_filter.h"
#include "query/operations.h"
#include "query/timeline/timeline.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_ROWS = 100 };

#define GC_PAUSES "GC pauses"

struct entry {
    struct span span;
    uint32_t mark, row;
};

struct band {
    struct timeline *timeline;
    ARRAY(struct entry) entries;
    struct map marks; /* by the addresses of a mark's two texts, which many entries share */
};

static void add_entry(struct band *band, struct span span, const char *name, const char *detail)
{
    struct timeline *timeline = band->timeline;
    uint32_t mark = map_get_or_put(&band->marks, hash_number((uintptr_t)name) ^ (uintptr_t)detail,
                                   (uint32_t)timeline->marks.count);

    if (mark == timeline->marks.count)
        ARRAY_PUSH(timeline->marks, (struct band_mark){ arena_text(&timeline->arena, name),
                                                        arena_text(&timeline->arena, detail) });
    ARRAY_PUSH(band->entries, (struct entry){ span, .mark = mark });
}

/* What encloses another comes first, and so lands above it. */
static int earliest_first(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;

    if (a->span.start_ms != b->span.start_ms)
        return COMPARE(a->span.start_ms, b->span.start_ms);
    return a->span.stop_ms != b->span.stop_ms ? COMPARE(b->span.stop_ms, a->span.stop_ms)
                                              : COMPARE(a->mark, b->mark);
}

static int by_row(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;

    if (a->row != b->row || a->span.start_ms != b->span.start_ms)
        return a->row != b->row ? COMPARE(a->row, b->row) : earliest_first(left, right);
    return -earliest_first(left, right);
}

/* Gives each entry the first row that is free when it starts, and makes the band a lane. */
static void finish_band(struct band *band, enum lane_kind kind, const char *name)
{
    struct timeline *timeline = band->timeline;
    struct time_lane lane = { kind, NO_ID, NO_ID, "", name, .first_row = timeline->rows.count };
    double free_ms[MOST_ROWS + 1];

    ARRAY_SORT(band->entries, earliest_first);
    for (size_t i = 0; i < band->entries.count; i++) {
        struct entry *entry = &band->entries.items[i];
        while (entry->row < lane.row_count && free_ms[entry->row] > entry->span.start_ms)
            entry->row++;
        free_ms[entry->row] = entry->span.stop_ms;
        lane.row_count += entry->row == lane.row_count && entry->row < MOST_ROWS;
        lane.left_out += entry->row == MOST_ROWS;
    }
    ARRAY_SORT(band->entries, by_row);
    for (size_t i = 0; i < band->entries.count - lane.left_out; i++) {
        const struct entry *entry = &band->entries.items[i];
        if (lane.first_row + entry->row == timeline->rows.count)
            ARRAY_PUSH(timeline->rows, (struct time_lane){ kind, .first = timeline->slices.count });
        ARRAY_PUSH(timeline->slices, (struct time_slice){ entry->span.start_ms, entry->span.stop_ms,
                                                          .node = entry->mark });
        ARRAY_LAST(timeline->rows).end = timeline->slices.count;
    }
    if (lane.row_count > 0)
        ARRAY_PUSH(timeline->lanes, lane);
    ARRAY_FREE(band->entries);
    map_free(&band->marks);
}

/* A pause takes the name of the collection that starts in it. A background one has later pauses. */
static void name_pauses(struct band *band, const struct region *pauses, struct gc_list *list)
{
    size_t first = 0;

    for (size_t i = 0; i < pauses->instance_count; i++) {
        const struct region_instance *pause = &pauses->instances[i];
        const struct collection *gc = NULL;
        while (first < list->rows.count &&
               list->rows.items[first].gc.start_ms < pause->span.start_ms)
            first++;
        for (size_t k = first;
             !gc && k < list->rows.count && list->rows.items[k].gc.start_ms <= pause->span.stop_ms;
             k++)
            gc = list->rows.items[k].pid == pause->pid ? &list->rows.items[k].gc : NULL;
        if (!gc || gc->generation == NONE)
            add_entry(band, pause->span, "GC pause", "");
        else
            add_entry(band, pause->span, arena_format(&list->arena, "Gen %" PRIu32, gc->generation),
                      arena_format(&list->arena, "GC %" PRIu32 "%s%s", gc->number,
                                   gc->reason ? ", " : "", gc->reason ? gc->reason : ""));
    }
}

/* A pause stops every thread of its process, whichever one began it. */
static bool add_pauses(struct timeline *timeline, struct document *document, struct query query,
                       struct progress *progress, struct error *error)
{
    struct band band = { .timeline = timeline };
    struct gc_list list = { 0 };

    query.selection = (struct query_selection){ .processes = query.selection.processes };
    struct regions *regions = query_regions(document, &query, progress, error);
    bool ok = regions && collections_select(document, &query, &list, progress, error);
    if (ok)
        name_pauses(&band, regions_named(regions, GC_PAUSES), &list);
    finish_band(&band, LANE_GC, GC_PAUSES);
    gc_list_free(&list);
    regions_free(regions);
    return ok;
}

static bool add_regions(struct timeline *timeline, struct document *document,
                        const struct query *query, struct progress *progress, struct error *error)
{
    struct band band = { .timeline = timeline };
    struct regions *regions = query_regions(document, query, progress, error);

    if (!regions)
        return false;
    for (size_t i = 0; i < regions->count; i++) {
        const struct region *region = &regions->items[i];
        if (query->selection.region_files.count == 0 && region == regions_named(regions, GC_PAUSES))
            continue;
        for (size_t k = 0; k < region->instance_count; k++)
            add_entry(&band, region->instances[k].span, region->label, region->instances[k].name);
    }
    finish_band(&band, LANE_REGIONS, "Regions");
    regions_free(regions);
    return true;
}

/* A host or a connection lasts while requests come and go, and would only hide them. */
static bool add_operations(struct timeline *timeline, struct document *document,
                           const struct query *query, struct progress *progress,
                           struct error *error)
{
    struct band band = { .timeline = timeline };
    struct operation_rows rows;
    bool ok = query_operations(document, query, &rows, &timeline->warnings, progress, error);

    for (size_t i = 0; ok && i < rows.instances.count; i++) {
        const struct operation *operation = &rows.all->list.items[rows.instances.items[i].index];
        const struct operation_group *group = &rows.all->groups.items[operation->group];
        if (group->role != OPERATION_BACKDROP)
            add_entry(&band, (struct span){ operation->start_ms, operation->stop_ms }, group->name,
                      operation_subject(rows.all, operation));
    }
    finish_band(&band, LANE_OPERATIONS, "Operations");
    operation_rows_free(&rows);
    return ok;
}

bool timeline_add_bands(struct timeline *timeline, struct document *document,
                        const struct query *query, struct progress *progress, struct error *error)
{
    return add_pauses(timeline, document, *query, progress, error) &&
           add_regions(timeline, document, query, progress, error) &&
           (!operations_occur(document->recording) ||
            add_operations(timeline, document, query, progress, error));
}
