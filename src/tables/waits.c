/* `waits`: where threads waited, what for, and what ended the wait. */
#include "base/number.h"
#include "query/filter/matcher.h"
#include "tables/track_rows.h"

#include <math.h>

enum {
    FRAME,
    REASON,
    COUNT,
    THREADS,
    TOTAL,
    LONGEST,
    STUCK,
    CALL,
    ENDED_BY,
    ENDER_THREAD,
    EVIDENCE
};
enum { BY_RANK, BY_TOTAL, BY_COUNT, BY_LONGEST };

static const struct column columns[] = {
    { "frame", NULL, COLUMN_TEXT, FRAME, IS_NAME },
    { "reason", NULL, COLUMN_TEXT, REASON, 0 },
    { "count", NULL, COLUMN_COUNT, COUNT, 0 },
    { "total_ms", "Total ms", COLUMN_MS, TOTAL, COMPARED_BY_KEY },
    { NULL, "Count", COLUMN_COUNT, COUNT, 0 },
    { "max_ms", "Max ms", COLUMN_MS, LONGEST, 0 },
    { NULL, "Reason", COLUMN_TEXT, REASON, 0 },
    { NULL, "Waiter", COLUMN_TEXT, FRAME, 0 },
    { "ended_by", "Ended by", COLUMN_TEXT, ENDED_BY, 0 },
    { "ended_by_thread", NULL, COLUMN_ID, ENDER_THREAD, 0 },
    { "evidence", NULL, COLUMN_TEXT, EVIDENCE, 0 },
    { "call", NULL, COLUMN_TEXT, CALL, DESCRIBES },
    { "threads", NULL, COLUMN_COUNT, THREADS, 0 },
    { "stuck_ms", NULL, COLUMN_MS, STUCK, 0 },
};

struct row {
    struct wait_row figures; /* without its waits */
    struct row_site site;
    struct row_ender ender;
    const char *process; /* of its heaviest thread */
    double order;
    size_t place;
};

struct wait_rows {
    ARRAY(struct row) list;
    bool has_times;
    const char *reasons[WAIT_REASON_COUNT - 1];
};

static const struct row *row_at(const struct table *table, uint64_t row)
{
    return &((const struct wait_rows *)table->state)->list.items[row];
}

static int in_order(const void *first, const void *second)
{
    const struct row *a = first, *b = second;

    return a->order != b->order ? COMPARE(b->order, a->order) : COMPARE(a->place, b->place);
}

static void add_rows(struct table *table, const struct tracks *tracks, const struct waits *waits)
{
    struct wait_rows *rows = table->state;
    struct map by_tid = { 0 };
    double last_ms = INFINITY;
    bool is_reordered = false;

    for (size_t i = 0; i < waits->rows.count; i++) {
        const struct wait_row *wait = &waits->rows.items[i];
        if (wait->count == 0)
            continue;
        struct row row = { *wait,
                           row_site_of(table, tracks, tracks->sites.list.items[wait->site].slot),
                           row_ender_of(table, tracks, &by_tid, wait),
                           tracks->list.items[wait->heaviest_track].process,
                           (const double[]){ 0, wait->total_ms, (double)wait->count,
                                             wait->max_ms }[table->order],
                           i };
        row.figures.waits.items = NULL;
        ARRAY_PUSH(rows->list, row);
        table->layout.total += wait->total_ms;
        is_reordered |= wait->total_ms > last_ms;
        last_ms = wait->total_ms;
    }
    map_free(&by_tid);
    ARRAY_SORT(rows->list, in_order);
    if (is_reordered && table->order == BY_RANK)
        table_note(table,
                   "threads that do little but wait rank low; --by total goes by time alone");
}

static void set_layout(struct table *table, const struct tracks *tracks)
{
    struct wait_rows *rows = table->state;
    struct table_layout *layout = &table->layout;
    bool has_enders = false;

    for (size_t i = 0; i < rows->list.count; i++)
        has_enders |= rows->list.items[i].ender.thread != NULL;
    if (!has_enders)
        table_set_title(table, ENDED_BY, NULL);
    for (size_t i = 0; i < COUNT_OF(rows->reasons); i++)
        rows->reasons[i] = wait_reason_name((enum wait_reason)(i + 1));
    layout->choice_key = "reason";
    layout->choices = (struct texts){ rows->reasons, COUNT_OF(rows->reasons) };
    layout->gate_total = layout->total;
    layout->heading = arena_format(&table->arena, "%s ms of waiting at %zu site%s",
                                   number_short(layout->total).text, rows->list.count,
                                   plural((double)rows->list.count));
    table->row_count = rows->list.count;
    table->sorted_field = (const unsigned[]){ TOTAL, TOTAL, COUNT, LONGEST }[table->order];
    if (!tracks->has_running)
        table_note(table,
                   "threads were not sampled, so only the waits that the runtime logged are here");
    if (tracks->has_waits)
        return;
    table->has_no_data = true;
    if (!table->request.document->recording)
        warn_file(&table->warnings, WARNING_INCOMPLETE, input_name(table->request.document->input),
                  " does not tell waiting from running, so it shows no waits");
}

static bool build(struct table *table, struct progress *progress, struct error *error)
{
    struct wait_rows *rows = table->state;
    struct tracks tracks;
    bool ok = table_tracks(table, &tracks, TRACKS_FOR_WAKERS, progress, error);

    if (ok) {
        struct waits waits = waits_of(&tracks, table->request.query.filters.idle);
        rows->has_times = tracks.source->has_times;
        add_rows(table, &tracks, &waits);
        set_layout(table, &tracks);
        waits_free(&waits);
    }
    tracks_free(&tracks);
    return ok;
}

/* A thread's number alone tells nobody anything. */
static struct cell waiter_cell(const struct table *table, const struct row *row,
                               struct arena *arena)
{
    struct cell cell = site_frame_cell(table, row->site.frame, arena);

    if (cell.shown && row->site.frame.kind == FRAME_THREAD && *row->process) {
        cell.shown = arena_format(arena, "%s of %s", cell.shown, row->process);
        cell.frame = table->request.is_view ? NULL : cell.frame;
    }
    return cell;
}

static struct cell ended_by_cell(const struct table *table, const struct row_ender *ender,
                                 struct arena *arena)
{
    struct cell cell = ender->frame.name ? site_frame_cell(table, ender->frame, arena)
                                         : cell_or(cell_text(ender->thread), NULL_NONE);

    if (ender->ender.evidence == ENDER_LIKELY && cell.shown) {
        cell.shown = arena_format(arena, "%s?", cell.shown);
        cell.frame = table->request.is_view ? NULL : cell.frame;
    }
    return cell;
}

static struct cell cell(const struct table *table, uint64_t index, unsigned field,
                        struct arena *arena)
{
    static const char *const evidence[] = { NULL, "waker", "owner", "inside", "likely" };
    const struct row *row = row_at(table, index);
    const struct wait_row *figures = &row->figures;
    bool has_times = ((const struct wait_rows *)table->state)->has_times;

    switch (field) {
    case REASON:
        return cell_in(cell_text(wait_reason_name(figures->reason)),
                       figures->stuck_ms > 0         ? TONE_BAD
                       : figures->is_contended       ? TONE_WARNING
                       : wait_is_background(figures) ? TONE_FAINT
                                                     : TONE_PLAIN);
    case COUNT:
        return has_times ? cell_integer((int64_t)figures->count)
                         : cell_or(cell_text(NULL), NULL_UNKNOWN);
    case THREADS:
        return cell_integer(figures->threads);
    case TOTAL:
        return rough_time_cell(figures->total_ms, arena);
    case LONGEST:
        return rough_time_cell(has_times ? figures->max_ms : NAN, arena);
    case STUCK:
        return rough_time_cell(has_times ? figures->stuck_ms : NAN, arena);
    case CALL:
        return site_frame_cell(table, row->site.call, arena);
    case ENDED_BY:
        return ended_by_cell(table, &row->ender, arena);
    case ENDER_THREAD:
        return cell_or(cell_id(row->ender.ender.tid), NULL_NONE);
    case EVIDENCE:
        return cell_or(cell_text(evidence[row->ender.ender.evidence]), NULL_NONE);
    default:
        return waiter_cell(table, row, arena);
    }
}

static uint64_t key(const struct table *table, uint64_t index)
{
    const struct row *row = row_at(table, index);

    return bytes_hash(bytes_of_text(row->site.frame.name ? row->site.frame.name : "")) +
           row->figures.reason;
}

static bool drill(const struct table *table, uint64_t index, struct drill *drill)
{
    const struct row *row = row_at(table, index);
    struct query_filters *filters = &drill->query->filters;

    if (!row->site.frame.name)
        return false;
    struct texts *patterns = drill->kind == DRILL_DROP ? &filters->drop : &filters->through;
    *patterns =
        texts_with(drill->arena, *patterns, pattern_of_frame(drill->arena, &row->site.frame));
    if (drill->kind == DRILL_OPEN) {
        drill->query->shape.merge_threads |= row->figures.threads > 1;
        drill_to_site(drill, &row->site);
    }
    return true;
}

static bool drill_ender(const struct table *table, uint64_t index, struct drill *drill)
{
    return drill_to_ender(drill, &row_at(table, index)->site, &row_at(table, index)->ender);
}

static bool details(struct table *table, uint64_t row, struct details *details,
                    struct progress *progress, struct error *error)
{
    return site_details(table, row, &row_at(table, row)->site, details, progress, error);
}

static const char *missing_reason(const struct table_request *request)
{
    return tracks_exist(request->document, TRACKS_FOR_WAITS)
               ? NULL
               : "This trace does not show when threads waited.";
}

static void release(void *state)
{
    ARRAY_FREE(((struct wait_rows *)state)->list);
}

const struct table_type waits_table = {
    .name = "waits",
    .summary = "where threads waited, what for, and what ended the wait",
    .examples = "stackdive waits app.nettrace\n"
                "stackdive waits trace.etl.zip --process pwsh --by max\n"
                "stackdive waits app.nettrace --rows 'Inventory.*' --fail-if 'max_ms > 100'\n",
    .words = WORDS_INCLUDE,
    .options = TIMED_OPTIONS | OPTIONS_STACKS | OPTIONS_BY,
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .state_size = sizeof(struct wait_rows),
    .build = build,
    .cell = cell,
    .release = release,
    .first_source = "thread-time",
    .orders = { "cost", "total", "count", "max" },
    .missing_reason = missing_reason,
    .key = key,
    .drill = drill,
    .drill_ender = drill_ender,
    .details = details,
    .view.hints = "Enter its stacks  W who ended it  d details  > sort  I idle  t time  / search",
};
