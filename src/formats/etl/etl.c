/* Opens the files of one recording, and puts them on one clock. */
#include "formats/etl/etl.h"

#include "base/number.h"
#include "base/text.h"
#include "formats/etl/excerpt.h"
#include "os/path.h"

#include <math.h>

/* What holds for every ETL file, and how to record one. */

const struct event_format etl_facts = {
    .sample_unit = "ms",
    .is_of_windows = true,
    .has_idle_process = true,
    .is_system_wide = true,
    .has_native_stacks = true,
    .has_late_stacks = true,
    .advice = {
        [ADVICE_NO_SAMPLES] =
            /* NOLINTNEXTLINE(bugprone-suspicious-missing-comma): the texts span lines */
            "the recording has no profile samples. Record with `wpr -start CPU` or `PerfView "
            "collect`",
        [ADVICE_NO_THREAD_TIME] =
            "the recording has no context switches. Record with `PerfView /threadTime collect` or"
            " `wpr -start CPU`",
        [ADVICE_NO_STACKS] =
            "no event has a stack. Ask for stacks in the WPR profile, or with xperf's -stackwalk;"
            " --source all-events shows the events without",
        [ADVICE_RECORD_STACKS] = "`wpr -start CPU` and `PerfView collect` record stacks",
        [ADVICE_EVENT_STACKS] =
            "Ask for their stacks in the WPR profile, or with the provider's Stack keyword",
        [ADVICE_RUNTIME_STACKS] = ", and for stacks with the Stack keyword (0x40000000)",
        [ADVICE_MISSING_STACKS] =
            "ask for stacks in the WPR profile, with xperf's -stackwalk or with the provider's "
            "Stack keyword",
        [ADVICE_LOST_EVENTS] = "record fewer keywords, or with more and larger buffers",
        [ADVICE_NO_SYMBOLS] =
            "the trace is unmerged, so it names no PDBs; merge it where it was recorded, with "
            "\"PerfView merge\" or \"wpr -merge\"",
    },
};

/*
 * A merged trace is often kept beside its parts, and reading both would count events twice. The
 * functions up to etl_drop_copies() find the files whose events are all in another file.
 */

enum { HEADER_GROUP = 0 };

/* A merger writes its own header records, so those of a part are not expected in the whole. */
static bool is_about_the_file(const struct lane_reader *reader)
{
    return reader->record.hook != NOT_A_HOOK && reader->record.hook >> 8 == HEADER_GROUP;
}

/* The start of the last buffer that begins before `ticks`. */
static struct lane_place place_before(const struct lane *lane, int64_t ticks)
{
    uint32_t buffer = 0;
    while (buffer + 1 < lane->buffer_count && lane->buffers[buffer + 1]->first_ticks < ticks)
        buffer++;
    return (struct lane_place){ .buffer = buffer, .ticks = lane->buffers[buffer]->first_ticks };
}

static bool skip_to_event(struct lane_reader *reader, bool has_record)
{
    while (has_record && is_about_the_file(reader))
        has_record = lane_advance(reader);
    return has_record;
}

/* Both lanes are in time order, so this stops at the first record that `whole` lacks. */
static bool lane_holds(const struct lane *whole, const struct lane *part,
                       struct lane_context *context)
{
    struct lane_reader sought, seen;
    bool seeks =
        skip_to_event(&sought, lane_start(&sought, part, (struct lane_place){ 0 }, context));
    bool sees = lane_start(&seen, whole, place_before(whole, sought.place.ticks), context);
    for (; seeks && sees && seen.place.ticks <= sought.place.ticks; sees = lane_advance(&seen))
        if (bytes_equal(lane_record_bytes(&seen), lane_record_bytes(&sought)))
            seeks = skip_to_event(&sought, lane_advance(&sought));
    lane_finish(&sought);
    lane_finish(&seen);
    return !seeks;
}

static bool lane_has_events(const struct lane *lane, struct lane_context *context)
{
    struct lane_reader reader;
    bool found =
        skip_to_event(&reader, lane_start(&reader, lane, (struct lane_place){ 0 }, context));
    lane_finish(&reader);
    return found;
}

/* The lanes of one file that have events. */
struct lane_list {
    ARRAY(const struct lane *) lanes;
    bool is_copy;
};

static bool any_lane_holds(const struct lane_list *whole, const struct lane *part,
                           struct lane_context *context)
{
    for (size_t i = 0; i < whole->lanes.count; i++) {
        const struct lane *lane = whole->lanes.items[i];
        if (lane->buffers[0]->cpu == part->buffers[0]->cpu && lane_holds(lane, part, context))
            return true;
    }
    return false;
}

static bool file_holds(const struct lane_list *whole, const struct lane_list *part,
                       struct lane_context *context)
{
    bool holds = whole != part && !whole->is_copy && part->lanes.count > 0;
    for (size_t i = 0; holds && i < part->lanes.count; i++)
        holds = any_lane_holds(whole, part->lanes.items[i], context);
    return holds;
}

/* It goes from the last file to the first, so that of two equal files the first stays. */
static bool mark_copies(struct etl *etl, struct lane_list *files, struct lane_context *context,
                        struct progress *progress, struct error *error)
{
    progress_begin(progress, "comparing the files", 0);
    for (size_t part = etl->logs.count; part-- > 0;) {
        for (size_t whole = 0; whole < etl->logs.count && !files[part].is_copy; whole++) {
            if (!progress_update(progress, context->bytes_read, error))
                return false;
            files[part].is_copy = file_holds(&files[whole], &files[part], context);
            if (files[part].is_copy)
                warn_file(&etl->warnings, WARNING_NOTE, etl->logs.items[part].label,
                          "left out, because %s holds all its events",
                          etl->logs.items[whole].label);
        }
    }
    return true;
}

/* Closes the logs whose events another holds. Plan the lanes after it. False when cancelled. */
static bool etl_drop_copies(struct etl *etl, struct progress *progress, struct error *error)
{
    if (etl->logs.count == 1)
        return true;
    struct warnings ignored = { 0 };
    struct lane_context context = { .warnings = &ignored };
    struct lane_list *files = allocate(etl->logs.count, sizeof *files);
    etl_plan_lanes(etl, false);
    for (size_t i = 0; i < etl->lanes.count; i++) {
        const struct lane *lane = &etl->lanes.items[i];
        if (!lane->of_switches && lane_has_events(lane, &context))
            ARRAY_PUSH(files[lane->log_number].lanes, lane);
    }
    bool is_done = mark_copies(etl, files, &context, progress, error);

    size_t kept = 0;
    for (size_t i = 0; i < etl->logs.count; i++) {
        if (files[i].is_copy)
            log_file_close(&etl->logs.items[i]);
        else
            etl->logs.items[kept++] = etl->logs.items[i];
        ARRAY_FREE(files[i].lanes);
    }
    etl->logs.count = kept;
    free(files);
    ARRAY_FREE(context.scratch.bytes);
    warnings_free(&ignored);
    return is_done;
}

static const double FILETIME_PER_MS = 10000;

/* Files that agree this well on when their counter started were stamped by the same counter. */
static const double CLOCK_TOLERANCE_MS = 2000;

/* The sessions of one recording start within moments; its rundown, just after it ends. */
static const double COMPANION_GAP_MS = 10 * 60 * 1000;

static double ms_between(uint64_t from_time, uint64_t to_time)
{
    return (double)(int64_t)(to_time - from_time) / FILETIME_PER_MS;
}

static double ms_by_ticks(const struct log_header *from, const struct log_header *to)
{
    return (double)(int64_t)((uint64_t)to->start_ticks - (uint64_t)from->start_ticks) /
           from->ticks_per_ms;
}

static bool share_a_clock(const struct log_header *a, const struct log_header *b)
{
    return a->ticks_per_ms == b->ticks_per_ms &&
           fabs(ms_by_ticks(a, b) - ms_between(a->start_time, b->start_time)) < CLOCK_TOLERANCE_MS;
}

static bool starts_earlier(const struct log_header *a, const struct log_header *b)
{
    return share_a_clock(a, b) ? a->start_ticks < b->start_ticks : a->start_time < b->start_time;
}

static void note_losses(struct etl *etl, const struct log_file *log)
{
    const struct log_header *header = &log->header;
    bool has_wrapped = log_file_has_wrapped(log);
    bool has_stopped = header->stops_when_full && log_file_is_full(log);
    etl->stream.events_lost += header->events_lost;
    etl->stream.lost_uncounted |= has_wrapped || has_stopped || header->buffers_lost ||
                                  (log->tells_of_loss && !header->events_lost);
    if (header->events_lost || header->buffers_lost)
        warn_file(&etl->warnings, WARNING_INCOMPLETE, log->label,
                  "Windows lost %s event%s and %s buffer%s while recording, so totals are too low. "
                  "Record with more or larger buffers, or with fewer providers.",
                  number_grouped(header->events_lost, 0).text, plural(header->events_lost),
                  number_grouped(header->buffers_lost, 0).text, plural(header->buffers_lost));
    else if (log->tells_of_loss)
        warn_file(&etl->warnings, WARNING_INCOMPLETE, log->label,
                  "Windows lost events while recording, and did not count them, so totals are too "
                  "low. Record with more or larger buffers, or with fewer providers.");

    if (has_wrapped)
        warn_file(&etl->warnings, WARNING_INCOMPLETE, log->label,
                  "this circular file filled up and its oldest events were overwritten, so totals "
                  "cover only the end. Record with a larger file, or for a shorter time.");
    else if (has_stopped)
        warn_file(
            &etl->warnings, WARNING_INCOMPLETE, log->label,
            "the file reached its size limit, so later events, and the names that are written "
            "last, are missing. Record with a larger file, or for a shorter time.");
}

/* Time 0 is the start of the earliest file. */
static void describe_stream(struct etl *etl)
{
    const struct log_header *first = &etl->logs.items[0].header;
    for (size_t index = 1; index < etl->logs.count; index++)
        if (starts_earlier(&etl->logs.items[index].header, first))
            first = &etl->logs.items[index].header;

    struct event_stream *stream = &etl->stream;
    stream->duration_ms = 0;
    stream->start_ticks = first->start_ticks;
    stream->ticks_per_ms = first->ticks_per_ms;
    for (size_t index = 0; index < etl->logs.count; index++) {
        struct log_file *log = &etl->logs.items[index];
        const struct log_header *header = &log->header;
        log->has_own_clock = !share_a_clock(first, header);
        log->start_ms = log->has_own_clock ? ms_between(first->start_time, header->start_time) : 0;
        if (log->has_own_clock)
            warn_file(&etl->warnings, WARNING_PLAIN, log->label,
                      "has another clock than the other files, so it is placed by the time of day. "
                      "If they are separate recordings, open them one at a time.");
        if (header->end_time > first->start_time)
            stream->duration_ms =
                MAX(stream->duration_ms, ms_between(first->start_time, header->end_time));
        stream->cpu_count = MAX(stream->cpu_count, header->cpu_count);
        stream->pointer_size = MAX(stream->pointer_size, header->pointer_size);
        stream->is_cut |= log->is_cut;
    }
}

/* A 32-bit tool that merges a trace of 64-bit Windows gives it a 32-bit header. */
static void find_pointer_size(struct etl *etl)
{
    for (size_t index = 0; index < etl->lanes.count && etl->stream.pointer_size != 8; index++)
        if (lane_has_64_bit_records(&etl->lanes.items[index]))
            etl->stream.pointer_size = 8;
}

static void plan_stream(struct etl *etl)
{
    describe_stream(etl);
    etl_plan_lanes(etl, true);
    find_pointer_size(etl);
}

static bool index_logs(struct etl *etl, bool is_last, struct progress *progress,
                       struct error *error)
{
    for (size_t index = 0; index < etl->logs.count; index++) {
        struct log_file *log = &etl->logs.items[index];
        progress_begin(progress, "listing buffers", file_refresh(log->file));
        if (!log_file_index(log, is_last, &etl->warnings, progress, error))
            return false;
        etl->stream.has_grown |= log->buffers.count > log->first_new_buffer;
    }
    return true;
}

static bool is_closed(const struct log_file *log)
{
    return log->header.end_time != 0 &&
           (log->header.is_circular || log->buffers_met >= log->header.buffers_written);
}

/* The recording ends when its main file is closed. */
static bool etl_grow(struct event_stream *stream, bool is_last, struct progress *progress,
                     struct error *error)
{
    struct etl *etl = stream->reader;
    etl->old_event_count = stream->event_count;
    stream->has_grown = false;
    /* The headers are read first: once one says that its file is closed, every buffer is there. */
    for (size_t index = 0; index < etl->logs.count; index++) {
        log_file_reread_header(&etl->logs.items[index]);
        etl->logs.items[index].first_new_buffer = etl->logs.items[index].buffers.count;
    }
    if (!is_last && !index_logs(etl, false, progress, error))
        return false;

    stream->has_ended = is_last || is_closed(&etl->logs.items[0]);
    if (stream->has_ended &&
        (!index_logs(etl, true, progress, error) || !etl_drop_copies(etl, progress, error)))
        return false;
    for (size_t index = 0; stream->has_ended && index < etl->logs.count; index++)
        note_losses(etl, &etl->logs.items[index]);
    if (!stream->has_grown && !stream->has_ended && stream->ticks_per_ms > 0)
        return true;
    plan_stream(etl);
    return true;
}

static void etl_close(struct event_stream *stream)
{
    struct etl *etl = stream->reader;
    for (size_t index = 0; index < etl->logs.count; index++)
        log_file_close(&etl->logs.items[index]);
    ARRAY_FREE(etl->logs);
    ARRAY_FREE(etl->buffers);
    ARRAY_FREE(etl->lanes);
    ARRAY_FREE(etl->checkpoints);
    warnings_free(&etl->warnings);
    buffer_free(&etl->decoder.key);
    event_catalog_free(stream->catalog);
    free(etl);
}

static struct etl *etl_new(void)
{
    static const struct event_stream_ops ops = {
        .scan = etl_scan,
        .scan_from = etl_scan_from,
        .grow = etl_grow,
        .scan_new = etl_scan_new,
        .close = etl_close,
    };
    struct etl *etl = allocate(1, sizeof *etl);
    etl->stream = (struct event_stream){ .ops = &ops, .reader = etl, .format = &etl_facts };
    etl->decoder.catalog = etl->stream.catalog = event_catalog_new(&etl->stream);
    return etl;
}

static bool add_log(struct etl *etl, struct file *file, const char *label, struct error *error)
{
    struct log_file log;
    if (!file || !log_file_open(&log, file, label, error))
        return false;
    if (etl->logs.count == ETL_FILE_LIMIT) {
        log_file_close(&log);
        return FAIL(error, ERROR_INPUT, "%s: at most %d ETL files can be merged", label,
                    ETL_FILE_LIMIT);
    }
    ARRAY_PUSH(etl->logs, log);
    return true;
}

/* One unreadable member among good ones is damage, not the end. */
static bool add_members(struct etl *etl, const struct read_request *request, struct error *error)
{
    for (size_t index = 0; index < input_member_count(request->input); index++) {
        const struct member *member = input_member(request->input, index);
        if (!log_file_is_etl(member->head)) {
            if (text_ends_with_any_case(member->name, ".etl") && member->head.size)
                warn_file(&etl->warnings, WARNING_DAMAGE, member->label,
                          "has no ETL header, so it was left out");
            continue;
        }
        struct file *file =
            input_file(request->input, index, &etl->warnings, request->progress, error);
        if (!file)
            return false;
        if (!add_log(etl, file, member->label, error))
            warn(&etl->warnings, WARNING_DAMAGE, "%s", error->message);
    }
    if (etl->logs.count > 1)
        warn_file(&etl->warnings, WARNING_NOTE, input_name(request->input),
                  "its %zu ETL files are read as one recording; unpack it to open one alone",
                  etl->logs.count);
    if (etl->logs.count)
        *error = (struct error){ 0 };
    return etl->logs.count > 0;
}

/* The sessions that PerfView and Visual Studio write beside STEM.etl until they are merged. */
static bool is_companion_name(const char *name, struct bytes stem)
{
    static const char *const kinds[] = { ".kernel", ".user", ".clr" };
    if (!text_ends_with_any_case(name, ".etl") ||
        compare_any_case_n(name, (const char *)stem.data, stem.size) != 0)
        return false;
    for (size_t index = 0; index < COUNT_OF(kinds); index++)
        if (compare_any_case_n(name + stem.size, kinds[index], strlen(kinds[index])) == 0)
            return true;
    return false;
}

static bool is_same_recording(const struct log_header *main, const struct log_header *other)
{
    bool starts_later =
        main->end_time && ms_between(main->end_time, other->start_time) > COMPANION_GAP_MS;
    bool ends_earlier = other->end_time && ms_between(other->end_time, main->start_time) > 0;
    return !starts_later && !ends_earlier;
}

static void add_companion(struct etl *etl, const char *path)
{
    struct error error = { 0 };
    if (!add_log(etl, file_open(path, &error), path, &error)) {
        warn(&etl->warnings, WARNING_DAMAGE, "%s", error.message);
    } else if (is_same_recording(&etl->logs.items[0].header, &ARRAY_LAST(etl->logs).header)) {
        warn_file(&etl->warnings, WARNING_NOTE, etl->logs.items[0].label, "read together with %s",
                  path_base_name(path));
    } else {
        log_file_close(&etl->logs.items[--etl->logs.count]);
        warn_file(&etl->warnings, WARNING_NOTE, path,
                  "left out, because it was recorded at another time");
    }
}

struct texts etl_companion_paths(struct arena *arena, const char *path)
{
    struct texts paths = { 0 };
    if (!path || !text_ends_with_any_case(path, ".etl"))
        return paths;
    const char *name = path_last_part(path);
    struct bytes stem = bytes_of(name, strlen(name) - strlen(".etl"));
    const char *folder = arena_copy(arena, bytes_of(path, (size_t)(name - path)));

    struct texts names = folder_list(arena, folder, stem);
    for (size_t index = 0; index < names.count; index++)
        if (is_companion_name(names.items[index], stem))
            paths =
                texts_with(arena, paths, arena_format(arena, "%s%s", folder, names.items[index]));
    return paths;
}

static void add_companions(struct etl *etl, const char *path)
{
    struct arena arena = { 0 };
    struct texts paths = etl_companion_paths(&arena, path);
    for (size_t index = 0; index < paths.count; index++)
        add_companion(etl, paths.items[index]);
    arena_free(&arena);
}

static bool add_logs(struct etl *etl, const struct read_request *request, struct error *error)
{
    if (!add_members(etl, request, error))
        return false;
    add_companions(etl, input_path(request->input));
    return true;
}

static struct event_stream *etl_open(const struct read_request *request, struct error *error)
{
    struct etl *etl = etl_new();
    if (!add_logs(etl, request, error) ||
        !etl_grow(&etl->stream, !request->may_grow, request->progress, error)) {
        etl_close(&etl->stream);
        return NULL;
    }
    return &etl->stream;
}

static struct event_stream *etl_open_excerpt(const struct read_request *request,
                                             struct excerpt *excerpt)
{
    struct etl *etl = etl_new();
    struct error ignored = { 0 };
    if (!add_logs(etl, request, &ignored) || !etl_list_excerpt(etl, excerpt, request->progress)) {
        etl_close(&etl->stream);
        return NULL;
    }
    etl->stream.has_ended = true;
    plan_stream(etl);
    return &etl->stream;
}

static int etl_probe(const struct member *member)
{
    return log_file_is_etl(member->head) ? 90 : 0;
}

const struct format etl_format = {
    .name = "etl",
    .description = "Event Tracing for Windows, from WPR, PerfView, xperf or logman",
    .probe = etl_probe,
    .open_events = etl_open,
    .open_excerpt = etl_open_excerpt,
    .can_grow = true,
    .merges_members = true,
};
