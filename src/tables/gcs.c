/* `gcs`: one row for each garbage collection. The view draws the heap above them. */
#include "query/collections.h"
#include "tables/table.h"

#include <inttypes.h>
#include <math.h>

enum {
    PROCESS,
    NUMBER,
    GENERATION,
    REASON,
    KIND,
    START,
    PAUSE,
    BEFORE,
    AFTER,
    PROMOTED,
    ALLOCATED,
    FRAME,
    DESCRIPTION,
};
enum { BY_TIME, BY_PAUSE };
enum { SPARKLINE_WIDTH = 30 };

static const struct column columns[] = {
    { "process", "Process", COLUMN_ID, PROCESS, 0 },
    { "number", "GC", COLUMN_ID, NUMBER, 0 },
    { "generation", "Gen", COLUMN_ID, GENERATION, 0 },
    { "reason", "Reason", COLUMN_TEXT, REASON, IS_NAME },
    { "kind", NULL, COLUMN_TEXT, KIND, IS_NAME },
    { "start_ms", "ms", COLUMN_MS, START, 0 },
    { "pause_ms", "Pause", COLUMN_MS, PAUSE, 0 },
    { "heap_before_bytes", "Before", COLUMN_COUNT, BEFORE, 0 },
    { "heap_after_bytes", "After", COLUMN_COUNT, AFTER, 0 },
    { "promoted_bytes", "Kept", COLUMN_COUNT, PROMOTED, NEEDS_ROOM },
    { "allocated_bytes", "New", COLUMN_COUNT, ALLOCATED, NEEDS_ROOM },
    { "frame", "Set off in", COLUMN_TEXT, FRAME, IS_NAME },
    { NULL, NULL, COLUMN_TEXT, DESCRIPTION, VIEW_ONLY | DESCRIBES },
};

static const char *const kind_names[] = { "blocking", "background", "foreground" };

/* The heap of one process: its size whenever that is known, and only after its collections. */
struct heap_history {
    ARRAY(struct point) size, after;
};

struct gcs {
    struct gc_list list;
    struct map heap_of_process;
    ARRAY(struct heap_history) heaps;
};

static int compare_points(const void *left, const void *right)
{
    return COMPARE(((const struct point *)left)->time_ms, ((const struct point *)right)->time_ms);
}

static void add_heaps(struct gcs *gcs)
{
    for (size_t i = 0; i < gcs->list.rows.count; i++) {
        const struct gc_row *row = &gcs->list.rows.items[i];
        uint32_t index =
            map_get_or_put(&gcs->heap_of_process, row->process, (uint32_t)gcs->heaps.count);
        ARRAY_EXTEND(gcs->heaps, (size_t)index + 1);

        struct heap_history *heap = &gcs->heaps.items[index];
        struct point after = { row->gc.end_ms, row->gc.after_bytes / 1e6 };
        if (!isnan(row->gc.before_bytes))
            ARRAY_PUSH(heap->size, (struct point){ row->gc.start_ms, row->gc.before_bytes / 1e6 });
        if (!isnan(after.value)) {
            ARRAY_PUSH(heap->size, after);
            ARRAY_PUSH(heap->after, after);
        }
    }
    /* A background collection ends after others that started later. */
    for (size_t i = 0; i < gcs->heaps.count; i++) {
        ARRAY_SORT(gcs->heaps.items[i].size, compare_points);
        ARRAY_SORT(gcs->heaps.items[i].after, compare_points);
    }
}

static void note_generation(struct table *table, const struct gc_list *list, uint32_t generation)
{
    double count = 0, sum_ms = 0, longest_ms = 0;

    for (size_t i = 0; i < list->rows.count; i++) {
        const struct collection *gc = &list->rows.items[i].gc;
        if (gc->generation != generation)
            continue;
        count++;
        sum_ms += fmax(gc->pause_ms, 0);
        longest_ms = fmax(longest_ms, gc->pause_ms);
    }
    if (count > 0)
        table_note(table, "Generation %" PRIu32 ": %s collection%s paused %s ms, at most %s ms.",
                   generation, number_grouped(count, 0).text, plural(count),
                   number_grouped(sum_ms, 1).text, number_grouped(longest_ms, 1).text);
}

static void note_heap(struct table *table, const struct heap_history *heap)
{
    struct buffer line = { 0 };

    series_add_sparkline(&line, (struct series){ heap->after.items, heap->after.count },
                         SPARKLINE_WIDTH, table->request.display.ascii);
    table_note(table, "Heap after collections: %s MB %s %s MB",
               megabytes(heap->after.items[0].value * 1e6).text, buffer_text(&line),
               megabytes(ARRAY_LAST(heap->after).value * 1e6).text);
    buffer_free(&line);
}

static void add_totals(struct table *table, const struct gcs *gcs)
{
    const struct gc_list *list = &gcs->list;
    double length_ms = list->end_ms - list->start_ms;

    table_set_counts(table, (double)list->rows.count, (double)list->unfiltered_count, "collection");
    table->layout.unit = "ms";
    table->layout.total = list->pause_ms;
    table->layout.gate_total = NAN;
    if (list->rows.count == 0 || !display_is_for_people(&table->request.display))
        return;
    const char *share = gcs->heaps.count == 1 && length_ms > 0
                            ? arena_format(&table->arena, ", %s%% of the time",
                                           number_grouped(100 * list->pause_ms / length_ms, 1).text)
                            : "";
    table->layout.heading = arena_format(&table->arena, "%s; %s ms in %s pause%s%s; sizes in MB",
                                         table->layout.heading, number_short(list->pause_ms).text,
                                         number_grouped((double)list->pause_count, 0).text,
                                         plural((double)list->pause_count), share);
    for (uint32_t generation = 0; generation <= OLDEST_GENERATION; generation++)
        note_generation(table, list, generation);
    if (gcs->heaps.count == 1 && gcs->heaps.items[0].after.count > 1)
        note_heap(table, &gcs->heaps.items[0]);
}

/* People do not get a column that says nothing. */
static void choose_columns(struct table *table, const struct gcs *gcs)
{
    bool has_allocations = false, has_frames = false;

    for (size_t i = 0; i < gcs->list.rows.count; i++) {
        has_allocations |= !isnan(gcs->list.rows.items[i].gc.allocated_bytes);
        has_frames |= gcs->list.rows.items[i].frame != NULL;
    }
    if (gcs->heaps.count < 2)
        table_set_title(table, PROCESS, NULL);
    if (!has_allocations)
        table_set_title(table, ALLOCATED, NULL);
    /* In the view, the blank column takes the room that would else part reasons from figures. */
    if (!has_frames)
        table_set_title(table, FRAME, table->request.is_view ? "" : NULL);
}

static int compare_pauses(const void *left, const void *right)
{
    const struct collection *a = &((const struct gc_row *)left)->gc;
    const struct collection *b = &((const struct gc_row *)right)->gc;
    int order = COMPARE(fmax(b->pause_ms, -1), fmax(a->pause_ms, -1));

    return order ? order : COMPARE(a->start_ms, b->start_ms);
}

static bool build(struct table *table, struct progress *progress, struct error *error)
{
    struct gcs *gcs = table->state;
    struct gc_list *list = &gcs->list;
    bool ok =
        collections_select(table->request.document, &table->request.query, list, progress, error);

    warnings_add_all(&table->warnings, &list->warnings);
    if (!ok)
        return false;
    add_heaps(gcs);
    add_totals(table, gcs);
    choose_columns(table, gcs);
    if (table->order == BY_PAUSE) {
        ARRAY_SORT(list->rows, compare_pauses);
        table->sorted_field = PAUSE;
    }
    table->row_count = list->rows.count;
    table->layout.default_limit = DEFAULT_ROW_LIMIT;
    table->layout.limit_text_only = true;
    table->layout.choice_key = "kind";
    table->layout.choices = (struct texts){ kind_names, COUNT_OF(kind_names) };
    return true;
}

static const struct gc_row *row_at(const struct table *table, uint64_t row)
{
    return &((const struct gcs *)table->state)->list.rows.items[row];
}

static struct cell figure_cell(double value, double shown, int decimals, struct arena *arena)
{
    return isnan(value) ? (struct cell){ .meaning = NULL_UNKNOWN }
                        : cell_shown_as(cell_number(value),
                                        arena_text(arena, number_grouped(shown, decimals).text));
}

static struct cell bytes_cell(double bytes, struct arena *arena)
{
    return figure_cell(bytes, bytes / 1e6, 1, arena);
}

static struct cell generation_cell(const struct collection *gc, struct arena *arena)
{
    static const char *const marks[] = { "", "bg ", "fg " };

    if (gc->generation == NONE)
        return (struct cell){ .meaning = NULL_UNKNOWN };
    return cell_in(
        cell_shown_as(cell_integer(gc->generation),
                      arena_format(arena, "%s%" PRIu32, marks[gc->kind], gc->generation)),
        gc->generation == OLDEST_GENERATION ? TONE_STRONG : TONE_PLAIN);
}

static struct cell description_cell(const struct collection *gc, struct arena *arena)
{
    static const char *const causes[] = {
        [GC_FOR_SMALL_OBJECTS] = ", for small objects",
        [GC_FOR_LARGE_OBJECTS] = ", for large objects",
        [GC_INDUCED] = ", on request",
        [GC_FOR_OTHER_CAUSE] = "",
    };
    const char *text =
        arena_format(arena, "A %s collection%s", kind_names[gc->kind], causes[gc->cause]);

    if (!isnan(gc->promoted_bytes))
        text = arena_format(arena, "%s; %s MB survived", text, megabytes(gc->promoted_bytes).text);
    return cell_text(text);
}

static struct cell cell(const struct table *table, uint64_t index, unsigned field,
                        struct arena *arena)
{
    const struct gc_row *row = row_at(table, index);
    const struct collection *gc = &row->gc;

    switch (field) {
    case PROCESS:
        return cell_id(row->pid);
    case NUMBER:
        return cell_integer(gc->number);
    case GENERATION:
        return generation_cell(gc, arena);
    case REASON:
        return cell_or(cell_text(gc->reason), NULL_UNKNOWN);
    case KIND:
        return cell_text(kind_names[gc->kind]);
    case START:
        return figure_cell(gc->start_ms, gc->start_ms, 1, arena);
    case PAUSE:
        return figure_cell(gc->pause_ms, gc->pause_ms, 2, arena);
    case BEFORE:
        return bytes_cell(gc->before_bytes, arena);
    case AFTER:
        return bytes_cell(gc->after_bytes, arena);
    case PROMOTED:
        return bytes_cell(gc->promoted_bytes, arena);
    case ALLOCATED:
        return bytes_cell(gc->allocated_bytes, arena);
    case FRAME:
        return row->frame ? cell_frame(&table->request.display, *row->frame, arena)
                          : (struct cell){ .meaning = row->trigger.stack == NONE ? NULL_UNKNOWN
                                                                                 : NULL_NONE };
    default:
        return description_cell(gc, arena);
    }
}

static uint64_t key(const struct table *table, uint64_t index)
{
    return key_of_pair(row_at(table, index)->process, row_at(table, index)->gc.number);
}

static struct spans spans(const struct table *table, uint64_t index, struct arena *arena)
{
    const struct collection *gc = &row_at(table, index)->gc;
    struct span *span = arena_allocate(arena, 1, sizeof *span);

    *span = (struct span){ gc->start_ms, fmax(gc->start_ms, gc->end_ms) };
    return (struct spans){ span, 1 };
}

static struct chart chart(const struct table *table, uint64_t index)
{
    const struct gcs *gcs = table->state;
    const struct gc_row *row = row_at(table, index);
    const struct heap_history *heap =
        &gcs->heaps.items[map_get(&gcs->heap_of_process, row->process)];

    return (struct chart){ "Heap after collections",
                           "MB",
                           { heap->after.items, heap->after.count },
                           "before them",
                           { heap->size.items, heap->size.count },
                           row->gc.start_ms };
}

/* Without allocation events, the one allocation that set the collection off is still known. */
static bool drill(const struct table *table, uint64_t index, struct drill *drill)
{
    const struct gc_row *row = row_at(table, index);
    bool has_trigger = row->trigger.stack != NONE;
    const char **source = &drill->query->selection.source.name;

    if (drill->kind != DRILL_OPEN)
        return false;
    if (!isnan(row->gc.allocated_bytes) && !(row->gc.cause == GC_INDUCED && has_trigger)) {
        *source = "alloc";
        drill_to_time(drill, row->pid, (struct span){ row->since_ms, row->gc.start_ms });
    } else if (has_trigger) {
        *source = row->trigger.is_start ? "gc-start" : "gc-triggered";
        drill_to_time(drill, row->pid, (struct span){ row->trigger.time_ms, row->trigger.time_ms });
    } else {
        drill->refusal = "Neither its allocations nor its cause were recorded with a stack.";
    }
    return true;
}

static const char *missing_reason(const struct table_request *request)
{
    const struct recording *recording = request->document->recording;

    return recording && event_stats_has(&recording->stats, KIND_COLLECTION)
               ? NULL
               : "There are no garbage collections here. The trace holds none.";
}

static void release(void *state)
{
    struct gcs *gcs = state;

    for (size_t i = 0; i < gcs->heaps.count; i++) {
        ARRAY_FREE(gcs->heaps.items[i].size);
        ARRAY_FREE(gcs->heaps.items[i].after);
    }
    ARRAY_FREE(gcs->heaps);
    map_free(&gcs->heap_of_process);
    gc_list_free(&gcs->list);
}

const struct table_type gcs_table = {
    .name = "gcs",
    .summary = "garbage collections: their reasons, their pauses and the heap",
    .examples = "stackdive gcs app.nettrace\n"
                "stackdive gcs app.nettrace --by pause\n"
                "stackdive gcs app.nettrace --fail-if 'pause_ms > 50'\n",
    .words = WORDS_ROWS,
    .first_source = "exceptions",
    .options = TIMED_OPTIONS | OPTIONS_BY,
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .state_size = sizeof(struct gcs),
    .build = build,
    .cell = cell,
    .release = release,
    .orders = { [BY_TIME] = "time", [BY_PAUSE] = "pause" },
    .missing_reason = missing_reason,
    .key = key,
    .spans = spans,
    .chart = chart,
    .drill = drill,
    .view.things = "collections",
    .view.hints = "Enter what led to it  > sort  d details  t time  p process  / search",
};
