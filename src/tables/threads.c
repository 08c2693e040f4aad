/* `threads`: what each thread did, or with --count each group of threads that did the same. */
#include "query/threads/threads.h"

#include "analysis/recording.h"
#include "base/number.h"
#include "base/text.h"
#include "query/cpu_share.h"
#include "query/diff/measure.h"
#include "tables/track_rows.h"

#include <inttypes.h>
#include <math.h>

enum {
    PROCESS,
    PID,
    THREAD,
    NAME,
    STATE,
    TOTAL,
    CPU,
    WAITING,
    WEIGHT,
    FRAME,
    CALL,
    REASON,
    COUNT,
    DOING,
    TELLING_CALL
};

static const struct column columns[] = {
    { NULL, "Threads", COLUMN_COUNT, COUNT, 0 },
    { "process", "Process", COLUMN_TEXT, PROCESS, NEEDS_ROOM },
    { "pid", NULL, COLUMN_ID, PID, 0 },
    { "thread", "Thread", COLUMN_ID, THREAD, 0 },
    { "name", "Name", COLUMN_TEXT, NAME, IS_NAME | NEEDS_ROOM },
    { "state", "State", COLUMN_TEXT, STATE, 0 },
    { "total_ms", "Total ms", COLUMN_MS, TOTAL, GIVES_WAY },
    { "cpu_ms", "CPU ms", COLUMN_MS, CPU, 0 },
    { "wait_ms", NULL, COLUMN_MS, WAITING, 0 },
    { "weight", "Weight", COLUMN_WEIGHT, WEIGHT, 0 },
    { "frame", NULL, COLUMN_TEXT, FRAME, IS_NAME },
    { "call", NULL, COLUMN_TEXT, CALL, 0 },
    { "reason", NULL, COLUMN_TEXT, REASON, 0 },
    { "count", NULL, COLUMN_COUNT, COUNT, 0 },
    { NULL, "Where", COLUMN_TEXT, DOING, PRINTED_ONLY },
    /* The view has the two names apart, so that it can shorten each. */
    { NULL, "Where", COLUMN_TEXT, FRAME, VIEW_ONLY | FLOWS },
    { NULL, "", COLUMN_TEXT, TELLING_CALL, VIEW_ONLY | AFTER_ARROW },
    { NULL, NULL, COLUMN_TEXT, DOING, VIEW_ONLY | DESCRIBES },
};

static const char *const states[THREAD_STATE_COUNT] = { "stuck", "running", "waiting", "idle" };

struct row {
    struct thread_row figures;
    struct track track; /* of a group, with only what its threads share */
    struct texts tids;
    double measured_cpu_ms; /* NAN unless the system told it, and the row has all of its time */
    enum wait_reason reason;
    struct row_site site;
    struct row_ender ender;
};

struct listed_threads {
    ARRAY(struct row) list;
    bool is_in_ms, has_waits, shows_cpu;
    bool shows_stuck; /* the kernel gives no stack for a wait that has not ended */
};

static const struct row *row_at(const struct table *table, uint64_t row)
{
    return &((const struct listed_threads *)table->state)->list.items[row];
}

/* The system's figures are kept for the whole recording, so they serve no part of it. */
static bool has_measured_cpu(const struct table *table)
{
    const struct query_selection *selection = &table->request.query.selection;
    const struct recording *recording = table->request.document->recording;

    return recording && event_stats_has(&recording->stats, KIND_THREAD_CPU) &&
           !selection->start_ms.is_set && !selection->end_ms.is_set && !query_has_spans(selection);
}

static double measured_cpu_ms(const struct table *table, const struct tracks *tracks,
                              const struct track *track)
{
    bool is_whole = has_measured_cpu(table) && track->thread != NONE;

    /* A thread that came and went between two readings has none. */
    is_whole =
        is_whole &&
        table->request.document->recording->process_table.threads.items[track->thread].system_name;
    for (size_t i = track->first; is_whole && i < track->end; i++)
        is_whole = tracks->stretches.items[i].share == 1;
    return is_whole ? tracks->trace->threads.items[track->thread].cpu_ms / tracks->scale : NAN;
}

/* The sampler does not see the threads of the GC, of the JIT or of a native library. */
static void note_unsampled_threads(struct table *table, const struct tracks *tracks)
{
    const struct trace *trace = tracks->trace;
    bool *is_sampled = allocate(trace->threads.count, sizeof *is_sampled);
    const struct thread *busiest = NULL;
    double all_ms = 0;

    for (size_t i = 0; i < tracks->list.count; i++)
        if (tracks->list.items[i].thread != NONE)
            is_sampled[tracks->list.items[i].thread] = true;
    for (size_t i = 0; i < trace->threads.count; i++) {
        const struct thread *thread = &trace->threads.items[i];
        all_ms += is_sampled[i] ? 0 : thread->cpu_ms;
        if (!is_sampled[i] && (!busiest || thread->cpu_ms > busiest->cpu_ms))
            busiest = thread;
    }
    free(is_sampled);
    if (busiest && all_ms >= 1)
        table_note(table,
                   "threads without managed code, the sampler's too, ran for %s ms; %s of it on "
                   "thread %" PRId64 "%s%s",
                   number_grouped(all_ms, 0).text, number_grouped(busiest->cpu_ms, 0).text,
                   busiest->tid, *busiest->name ? ", " : "", busiest->name);
}

static void add_members(struct table *table, struct row *row, const struct tracks *tracks,
                        const struct thread_rows *threads)
{
    const char **tids = arena_allocate(&table->arena, row->figures.count, sizeof *tids);

    row->tids.items = tids;
    for (uint32_t t = row->figures.track; t != NONE; t = threads->next_track[t]) {
        const struct track *track = &tracks->list.items[t];
        if (track->tid != NO_ID)
            tids[row->tids.count++] = arena_format(&table->arena, "%" PRId64, track->tid);
        if (track->tid != row->track.tid)
            row->track.tid = NO_ID;
        row->measured_cpu_ms += measured_cpu_ms(table, tracks, track);
        row->track.is_in_pool &= track->is_in_pool;
        if (strcmp(track->name, row->track.name) != 0)
            row->track.name = "";
    }
}

static void add_rows(struct table *table, const struct tracks *tracks, const struct waits *waits)
{
    struct listed_threads *rows = table->state;
    struct thread_rows threads = threads_of(tracks, waits, table->request.display.count);
    struct map waits_by_site = { 0 }, by_tid = { 0 };

    for (uint32_t i = 0; table->request.is_view && i < waits->rows.count; i++)
        map_put(&waits_by_site, waits->rows.items[i].site, i);
    for (size_t i = 0; i < threads.list.count; i++) {
        const struct thread_row *thread = &threads.list.items[i];
        uint32_t site = tracks->sites.stacks[thread->slot].site,
                 wait = map_get(&waits_by_site, site);
        struct row row = { *thread, tracks->list.items[thread->track],
                           .reason = tracks->sites.list.items[site].reason,
                           .site = row_site_of(table, tracks, thread->slot) };

        /* The thread has a column of its own. */
        if (row.site.frame.name && frame_kind_is_owner(row.site.frame.kind)) {
            row.site.frame = row.site.call;
            row.site.call = (struct frame){ 0 };
        }
        if (wait != NONE)
            row.ender = row_ender_of(table, tracks, &by_tid, &waits->rows.items[wait]);
        add_members(table, &row, tracks, &threads);
        ARRAY_PUSH(rows->list, row);
    }
    map_free(&waits_by_site);
    map_free(&by_tid);
    threads_free(&threads);
}

static void set_heading(struct table *table)
{
    const struct listed_threads *rows = table->state;
    size_t counts[THREAD_STATE_COUNT] = { 0 }, all = 0;

    for (size_t i = 0; i < rows->list.count; i++) {
        counts[rows->list.items[i].figures.state] += rows->list.items[i].figures.count;
        all += rows->list.items[i].figures.count;
        table->layout.total += rows->list.items[i].figures.use.total;
    }
    table->layout.gate_total = table->layout.total;

    const char *heading = arena_format(&table->arena, "%s thread%s",
                                       number_grouped((double)all, 0).text, plural((double)all));
    const char *separator = ":";
    for (size_t i = 0; i < THREAD_STATE_COUNT; i++) {
        if (counts[i] > 0) {
            heading = arena_format(&table->arena, "%s%s %s %s", heading, separator,
                                   number_grouped((double)counts[i], 0).text, states[i]);
            separator = ",";
        }
    }
    table->layout.heading = heading;
}

/* People get only the columns that tell the rows apart. */
static void choose_columns(struct table *table)
{
    const struct listed_threads *rows = table->state;
    bool has_processes = false, has_names = false, is_grouped = table->request.display.count;

    for (size_t i = 0; i < rows->list.count; i++) {
        const struct track *track = &rows->list.items[i].track, *first = &rows->list.items[0].track;
        has_processes |= track->pid != first->pid || strcmp(track->process, first->process) != 0;
        has_names |= *track->name || track->is_in_pool;
    }
    if (!has_processes)
        table_set_title(table, PROCESS, NULL);
    if (!has_names)
        table_set_title(table, NAME, NULL);
    table_set_title(table, is_grouped ? THREAD : COUNT, NULL);
    if (rows->is_in_ms) {
        table_drop_field(table, WEIGHT);
    } else {
        table_set_title(table, TOTAL, NULL);
        table_set_title(table, CPU, NULL);
    }
}

/* Spans, and samples that do not say what they count, may hold time off the CPU too. */
static bool shows_cpu(const struct tracks *tracks)
{
    return tracks->is_in_ms && tracks->has_running &&
           (tracks->has_waits ||
            measure_of(tracks->trace, tracks->source->name).kind == MEASURE_CPU_TIME);
}

static bool build(struct table *table, struct progress *progress, struct error *error)
{
    struct listed_threads *rows = table->state;
    struct tracks tracks;
    bool ok = table_tracks(table, &tracks, TRACKS_FOR_RUNNING, progress, error);

    if (ok) {
        struct waits waits = waits_of(&tracks, false);
        *rows =
            (struct listed_threads){ .is_in_ms = tracks.is_in_ms,
                                     .has_waits = tracks.has_waits,
                                     .shows_cpu = shows_cpu(&tracks),
                                     .shows_stuck = tracks.is_sampled && tracks.source->has_times };
        add_rows(table, &tracks, &waits);
        waits_free(&waits);
        set_heading(table);
        choose_columns(table);
        table->row_count = rows->list.count;
        if (has_measured_cpu(table) && !table->request.query.selection.threads.count)
            note_unsampled_threads(table, &tracks);
        table->layout.choice_key = "state";
        table->layout.choices = (struct texts){ states, COUNT_OF(states) };
        if (!tracks.has_waits && rows->list.count > 0)
            table_note(
                table,
                "this trace does not show when threads waited, only where they were sampled");
    }
    tracks_free(&tracks);
    return ok;
}

/* Only our own recordings have the names of threads, but people still get those of the pool. */
static struct cell name_cell(const struct row *row)
{
    const char *name = *row->track.name ? row->track.name : NULL, *prefix = ".NET ";

    if (!name)
        return cell_shown_as(cell_or(cell_text(NULL), NULL_NONE),
                             row->track.is_in_pool ? "ThreadPool" : NULL);
    return cell_shown_as(cell_text(name),
                         text_starts_with(name, prefix) ? name + strlen(prefix) : NULL);
}

/* The last call tells what the thread waits for, or which native code has most of its time. */
static bool has_telling_call(const struct row *row)
{
    struct time_use use = row->figures.use;

    return row->site.frame.name && row->site.call.name &&
           (row->reason != WAIT_NONE || 2 * (use.native + use.native_cpu) > use.running);
}

/* Where the name of a wait has no room, its reason stands in. */
static struct cell telling_call_cell(const struct table *table, const struct row *row,
                                     struct arena *arena)
{
    struct cell call = site_frame_cell(table, row->site.call, arena);

    return row->reason == WAIT_NONE || row->reason == WAIT_IDLE
               ? call
               : cell_shown_as(cell_text(wait_reason_name(row->reason)), call.shown);
}

static struct cell doing_cell(const struct table *table, const struct row *row, struct arena *arena)
{
    struct cell frame = site_frame_cell(table, row->site.frame, arena);

    if (!frame.shown || !has_telling_call(row))
        return frame;
    return cell_text(arena_format(arena, "%s > %s", frame.shown,
                                  site_frame_cell(table, row->site.call, arena).shown));
}

static struct cell cell(const struct table *table, uint64_t index, unsigned field,
                        struct arena *arena)
{
    static const enum tone tones[] = { TONE_BAD, TONE_STRONG, TONE_PLAIN, TONE_FAINT };
    const struct listed_threads *rows = table->state;
    const struct row *row = row_at(table, index);
    struct time_use use = row->figures.use;
    double cpu_ms = !isnan(row->measured_cpu_ms)
                        ? row->measured_cpu_ms
                        : cpu_share_time((struct cpu_share){ use.cpu, use.native, use.total });

    switch (field) {
    case PROCESS:
        return cell_text(*row->track.process ? row->track.process : NULL);
    case PID:
        return cell_id(row->track.pid);
    case THREAD:
        return cell_id(row->track.tid);
    case NAME:
        return name_cell(row);
    case STATE:
        return cell_in(cell_text(states[row->figures.state]), tones[row->figures.state]);
    case TOTAL:
        return rough_time_cell(rows->is_in_ms ? use.total : NAN, arena);
    case CPU:
        return rough_time_cell(rows->shows_cpu ? cpu_ms : NAN, arena);
    case WAITING:
        return rough_time_cell(rows->has_waits ? use.waiting : NAN, arena);
    case WEIGHT:
        return cell_number(use.total);
    case CALL:
        return site_frame_cell(table, row->site.call, arena);
    case REASON:
        return cell_or(cell_text(wait_reason_name(row->reason)), NULL_NONE);
    case COUNT:
        return cell_integer(row->figures.count);
    case DOING:
        return doing_cell(table, row, arena);
    case TELLING_CALL:
        return has_telling_call(row) ? telling_call_cell(table, row, arena) : cell_text(NULL);
    default:
        return site_frame_cell(table, row->site.frame, arena);
    }
}

static uint64_t key(const struct table *table, uint64_t index)
{
    const struct row *row = row_at(table, index);

    return hash_number((uint64_t)row->track.pid) ^
           bytes_hash(bytes_of_text(row->tids.count ? row->tids.items[0] : row->track.process));
}

static bool drill(const struct table *table, uint64_t index, struct drill *drill)
{
    const struct row *row = row_at(table, index);
    struct query_selection *selection = &drill->query->selection;

    if (drill->kind == DRILL_DROP)
        return false;
    selection->threads = (struct texts){ 0 };
    for (size_t i = 0; i < row->tids.count; i++)
        selection->threads = texts_with(drill->arena, selection->threads,
                                        arena_text(drill->arena, row->tids.items[i]));
    if (drill->kind == DRILL_OPEN) {
        drill->query->filters.idle |= row->figures.state == THREAD_IDLE;
        drill->query->shape.merge_threads |= row->tids.count > 1;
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

static void conclude(struct table *table, struct gates gates)
{
    for (size_t i = 0; i < gates.count; i++)
        if (gate_is_on(&gates.items[i], "state") &&
            !((const struct listed_threads *)table->state)->shows_stuck)
            warn_file(&table->blind_spots, WARNING_INCOMPLETE,
                      input_name(table->request.document->input),
                      " cannot show that a thread is stuck; that takes the samples of a nettrace");
}

static const char *missing_reason(const struct table_request *request)
{
    return tracks_exist(request->document, TRACKS_FOR_RUNNING)
               ? NULL
               : "This trace has no samples of threads.";
}

static void release(void *state)
{
    ARRAY_FREE(((struct listed_threads *)state)->list);
}

const struct table_type threads_table = {
    .name = "threads",
    .summary = "what each thread did, stuck ones first",
    .examples = "stackdive threads app.nettrace --count\n"
                "stackdive threads app.nettrace --fail-if 'state == stuck'\n",
    .words = WORDS_INCLUDE,
    .options = TIMED_OPTIONS | OPTIONS_STACKS | OPTIONS_COUNT,
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .state_size = sizeof(struct listed_threads),
    .build = build,
    .cell = cell,
    .release = release,
    .first_source = "thread-time",
    .missing_reason = missing_reason,
    .key = key,
    .drill = drill,
    .drill_ender = drill_ender,
    .details = details,
    .conclude = conclude,
    .view.hints = "Enter its stacks  c group  e each  W who holds it up  d details  / search",
};
