/* Opens the files of one recording, and puts them on one clock. */
#include "formats/etl/etl.h"

#include "base/number.h"
#include "base/text.h"
#include "formats/format.h"
#include "os/path.h"

#include <math.h>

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
    describe_stream(etl);
    etl_plan_lanes(etl, true);
    find_pointer_size(etl);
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
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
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

static struct event_stream *etl_open(const struct read_request *request, struct error *error)
{
    struct etl *etl = etl_new();
    bool is_open = add_members(etl, request, error);
    if (is_open)
        add_companions(etl, input_path(request->input));
    if (!is_open || !etl_grow(&etl->stream, !request->may_grow, request->progress, error)) {
        etl_close(&etl->stream);
        return NULL;
    }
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
    .can_grow = true,
    .merges_members = true,
};
