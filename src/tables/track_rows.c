#include "tables/track_rows.h"

#include "analysis/source_plan.h"
#include "base/number.h"

#include <inttypes.h>
#include <math.h>

enum { DEEPEST_SHOWN = 200 };

bool table_tracks(struct table *table, struct tracks *tracks, enum track_use use,
                  struct progress *progress, struct error *error)
{
    const struct table_request *request = &table->request;
    const char *named = source_choice_name(&request->query.selection.source);

    *tracks = (struct tracks){ 0 };
    if (!request->document->recording && request->document->trace.calls)
        return FAIL(
            error, ERROR_USAGE,
            "%s needs samples, and a call trace has no times; `tree --depth 2` lists its threads",
            table->type->name);

    bool ok = tracks_init(tracks, request->document, &request->query, use, progress, error);

    warnings_add_all(&table->warnings, &tracks->warnings);
    if (!ok)
        return false;
    if (named && request->query.selection.operations.count == 0 && request->document->recording &&
        !request->is_view && strcmp(named, tracks->source->name) != 0)
        table_note(table, "%s is made of the source %s, whatever --source says", table->type->name,
                   tracks->source->name);
    table->stacks = STACKS_FILTERED;
    table->has_no_data = tracks->stretches.count == 0;
    table->layout.unit = arena_text(&table->arena, tracks->source->unit);
    table->layout.default_limit = DEFAULT_ROW_LIMIT;
    table->layout.limit_text_only = true;
    return true;
}

static const char *source_of_stacks(const struct document *document, const struct tracks *tracks)
{
    if (!document->recording)
        return NULL;
    if (!tracks->has_running)
        return event_stats_has(&document->recording->stats, KIND_HANDLE_WAIT) ? "any"
                                                                              : "contention";
    return tracks_source_name(document, tracks->has_waits ? TRACKS_FOR_WAITS : TRACKS_FOR_RUNNING);
}

struct row_site row_site_of(struct table *table, const struct tracks *tracks, uint32_t slot)
{
    const struct stack_facts *facts = &tracks->sites.stacks[slot];
    struct row_site site = { tracks_frame(tracks, tracks->sites.list.items[facts->site].frame),
                             .call = tracks_frame(tracks, facts->call) };
    ARRAY(struct frame) frames = { 0 };

    for (; table->request.is_view && slot != facts->owner_slot && frames.count < DEEPEST_SHOWN;
         slot = caller_slot(&tracks->weighed, slot)) {
        uint32_t id = slot_frame(&tracks->weighed, slot);
        if (catalog_is_code(&tracks->catalog, id) &&
            !(tracks->sites.stacks[slot].facts & FACT_HAS_WAKER))
            ARRAY_PUSH(frames, tracks_frame(tracks, id));
    }
    site.stack = arena_allocate(&table->arena, frames.count, sizeof *site.stack);
    for (; site.depth < frames.count; site.depth++)
        site.stack[site.depth] = frames.items[site.depth];
    ARRAY_FREE(frames);
    if (table->request.is_view)
        site.source = source_of_stacks(table->request.document, tracks);
    return site;
}

/* Of threads that shared an id, the last counts. */
static uint32_t process_of_tid(const struct trace *trace, struct map *by_tid, int64_t tid)
{
    if (by_tid->count == 0)
        for (uint32_t i = 0; i < trace->threads.count; i++)
            map_put(by_tid, (uint64_t)trace->threads.items[i].tid, i);
    return process_of_thread(trace, map_get(by_tid, (uint64_t)tid));
}

struct row_ender row_ender_of(struct table *table, const struct tracks *tracks, struct map *by_tid,
                              const struct wait_row *row)
{
    const struct trace *trace = tracks->trace;
    struct row_ender found = { row->ender, .frame = tracks_frame(tracks, row->ender.frame) };
    uint32_t process = NONE;

    if (found.frame.name && frame_kind_is_owner(found.frame.kind))
        found.frame = (struct frame){ 0 };
    if (found.frame.name && found.frame.is_waker) {
        found.frame.is_waker = false;
        found.frame.name =
            arena_format(&table->arena, "%.*s",
                         (int)(strlen(found.frame.name) - strlen(WAKER_SUFFIX)), found.frame.name);
    }
    if (row->ender.tid == NO_ID)
        return found;
    if (row->ender.evidence == ENDER_WAKER)
        process = process_of_tid(trace, by_tid, row->ender.tid);
    found.is_in_other_process = process != NONE && trace->processes.items[process].pid !=
                                                       tracks->list.items[row->heaviest_track].pid;
    /* A timer or a device wakes a thread from whatever it interrupts, which is mostly idling. */
    if (row->ender.tid == 0)
        found.thread = "an interrupt";
    else
        found.thread =
            arena_format(&table->arena, "Thread %" PRId64 "%s%s", row->ender.tid,
                         found.is_in_other_process ? " of " : "",
                         found.is_in_other_process ? trace->processes.items[process].name : "");
    return found;
}

struct cell rough_time_cell(double ms, struct arena *arena)
{
    struct cell cell = cell_or(cell_number(ms), NULL_UNKNOWN);

    return isnan(ms) ? cell
                     : cell_shown_as(
                           cell, arena_text(arena, number_grouped(ms, ms > 0 && ms < 99.95).text));
}

struct cell site_frame_cell(const struct table *table, struct frame frame, struct arena *arena)
{
    if (!frame.name)
        return cell_or(cell_text(NULL), NULL_NONE);
    return cell_frame(&table->request.display, frame, arena);
}

bool site_details(struct table *table, uint64_t row, const struct row_site *site,
                  struct details *details, struct progress *progress, struct error *error)
{
    bool ok = table_list_cells(table, row, details, progress, error);

    details_begin_stack(details, site->depth);
    for (size_t i = 0; i < site->depth; i++)
        details_add_stack_frame(details, &site->stack[i], NONE);
    return ok;
}

static void drill_to_tree(struct drill *drill, const char *source, const char *frame)
{
    struct source_choice *choice = &drill->query->selection.source;

    if (source)
        *choice = (struct source_choice){ source, .declared = choice->declared };
    drill->view = "tree";
    drill->frame = frame ? arena_text(drill->arena, frame) : NULL;
}

void drill_to_site(struct drill *drill, const struct row_site *site)
{
    drill_to_tree(drill, site->source, site->frame.name);
}

bool drill_to_ender(struct drill *drill, const struct row_site *site, const struct row_ender *ender)
{
    struct query_selection *selection = &drill->query->selection;

    if (!ender->thread || ender->ender.tid == 0) {
        drill->refusal = ender->thread ? "A timer or a device ended this wait, and no thread."
                                       : "The trace does not show which thread ended this wait.";
        return true;
    }
    /* What chose the waiter would leave out the other thread. */
    drill->query->filters = (struct query_filters){ .idle = drill->query->filters.idle };
    drill->query->shape.focus = selection->regions = selection->operations = (struct texts){ 0 };
    if (ender->is_in_other_process)
        selection->processes = (struct texts){ 0 };
    selection->threads = texts_with(drill->arena, (struct texts){ 0 },
                                    arena_format(drill->arena, "%" PRId64, ender->ender.tid));
    selection->start_ms = (struct optional){ true, round(ender->ender.start_ms * 1000) / 1000 };
    selection->end_ms = (struct optional){ true, round(ender->ender.end_ms * 1000) / 1000 };
    drill_to_tree(drill, site->source, ender->frame.name);
    return true;
}
