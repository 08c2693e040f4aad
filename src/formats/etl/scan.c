/* Sorts the buffers of all files into lanes, and makes a pass of their merged records. */
#include "formats/etl/merge.h"

enum { RECORDS_FETCHED_AHEAD = 16 };

/* A pass holds one buffer of each lane. Only a forged file needs more than this for them. */
static const uint64_t LEAST_MEMORY_LIMIT = 256 << 20, MEMORY_PER_STORED_BYTE = 64;

/* The first buffer may be newer than the events, so it is a lane of its own. */
static int lane_of(const struct log_buffer *buffer)
{
    return buffer->offset == 0 ? -1 : buffer->cpu;
}

/* Sorting by time also puts a circular file that has wrapped back in order. */
static int compare_buffers(const void *left, const void *right)
{
    const struct log_buffer *a = *(const struct log_buffer *const *)left;
    const struct log_buffer *b = *(const struct log_buffer *const *)right;
    if (lane_of(a) != lane_of(b))
        return COMPARE(lane_of(a), lane_of(b));
    if (a->first_ticks != b->first_ticks)
        return COMPARE(a->first_ticks, b->first_ticks);
    return COMPARE(a->offset, b->offset);
}

static void add_lanes_of_log(struct etl *etl, size_t log_number, size_t first_buffer)
{
    const struct log_file *log = &etl->logs.items[log_number];
    size_t start = etl->buffers.count;
    for (size_t index = first_buffer; index < log->buffers.count; index++)
        ARRAY_PUSH(etl->buffers, &log->buffers.items[index]);
    const struct log_buffer **buffers = etl->buffers.items;
    sort_items(buffers + start, etl->buffers.count - start, sizeof *buffers, compare_buffers);

    for (size_t index = start; index < etl->buffers.count; index++) {
        if (index == start || lane_of(buffers[index]) != lane_of(buffers[index - 1]))
            ARRAY_PUSH(etl->lanes, (struct lane){ .log = log,
                                                  .log_number = (uint8_t)log_number,
                                                  .buffers = &buffers[index] });
        ARRAY_LAST(etl->lanes).buffer_count++;
        etl->stored_bytes += BUFFER_HEADER_SIZE + buffers[index]->stored_size;
    }
}

static void drop_excess_lanes(struct etl *etl)
{
    uint64_t memory = 0;
    uint64_t limit = MAX(LEAST_MEMORY_LIMIT, MEMORY_PER_STORED_BYTE * etl->stored_bytes);
    for (size_t index = 0; index < etl->lanes.count; index++) {
        const struct lane *lane = &etl->lanes.items[index];
        uint32_t largest = 0;
        for (size_t buffer = 0; buffer < lane->buffer_count; buffer++)
            largest = MAX(largest, lane->buffers[buffer]->size);
        memory += largest;
        if (memory > limit) {
            warn_file(&etl->warnings, WARNING_DAMAGE, lane->log->label,
                      "its buffers claim to hold far more than the file can; skipped those of "
                      "CPU %u and above",
                      lane->buffers[0]->cpu);
            etl->lanes.count = index;
        }
    }
}

static void add_switch_lanes(struct etl *etl)
{
    size_t count = etl->lanes.count;
    for (size_t index = 0; index < count && !etl->has_switch_lanes; index++)
        etl->has_switch_lanes = lane_has_switch_batches(&etl->lanes.items[index]);
    for (size_t index = 0; index < count && etl->has_switch_lanes; index++) {
        struct lane lane = etl->lanes.items[index];
        lane.of_switches = true;
        ARRAY_PUSH(etl->lanes, lane);
    }
}

static size_t count_buffers(const struct etl *etl, bool only_new)
{
    size_t count = 0;
    for (size_t index = 0; index < etl->logs.count; index++) {
        const struct log_file *log = &etl->logs.items[index];
        count += log->buffers.count - (only_new ? log->first_new_buffer : 0);
    }
    return count;
}

void etl_plan_lanes(struct etl *etl, bool only_new)
{
    /* Lanes point into the list of buffers, so it must not move. */
    ARRAY_RESERVE(etl->buffers, count_buffers(etl, only_new) + 1);

    etl->buffers.count = etl->lanes.count = etl->checkpoints.count = 0;
    etl->stored_bytes = 0;
    etl->first_number = only_new ? etl->old_event_count : 0;
    for (size_t log = 0; log < etl->logs.count; log++)
        add_lanes_of_log(etl, log, only_new ? etl->logs.items[log].first_new_buffer : 0);
    drop_excess_lanes(etl);
    add_switch_lanes(etl);
    etl->checkpoint_step = 4096 + 64 * (uint64_t)etl->lanes.count;
}

struct pass {
    struct etl *etl;
    struct event_sink sink;
    uint64_t number, first_wanted;
};

static size_t count_checkpoints(const struct etl *etl)
{
    return etl->lanes.count ? etl->checkpoints.count / etl->lanes.count : 0;
}

/* False when the sink wants no more. */
static bool deliver(struct pass *pass, const struct record_batch *batch)
{
    struct etl *etl = pass->etl;
    if (pass->number - etl->first_number == count_checkpoints(etl) * etl->checkpoint_step)
        for (size_t lane = 0; lane < batch->places.count; lane++)
            ARRAY_PUSH(etl->checkpoints, batch->places.items[lane]);

    struct event event = { 0 };
    const struct merged_record *records = batch->records.items;
    for (size_t index = 0, count = batch->records.count; index < count; index++) {
        const struct merged_record *record = &records[index];
        const struct merged_record *coming =
            &records[MIN(index + RECORDS_FETCHED_AHEAD, count - 1)];
        __builtin_prefetch(coming->bytes);
        __builtin_prefetch(coming->bytes + MIN(coming->header.size, 40));
        __builtin_prefetch(coming->bytes + coming->header.size - 1);
        event.coming_stack_hash = coming->stack_hash;

        record_decode(&etl->decoder, &record->header, bytes_of(record->bytes, record->header.size),
                      &event);
        event.number = pass->number++;
        event.ticks = record->ticks;
        event.time_ms = record->time_ms;
        event.cpu = record->cpu;
        event.stack_hash = record->stack_hash;
        catalog_observe(etl->stream.catalog, &event);
        if (event.number >= pass->first_wanted && !pass->sink.event(pass->sink.context, &event))
            return false;
    }
    return true;
}

/* Starts at the last checkpoint at or before event `first`. */
static bool run_pass(struct etl *etl, uint64_t first, struct event_sink sink,
                     struct warnings *warnings, struct progress *progress, struct error *error)
{
    size_t saved = count_checkpoints(etl);
    size_t checkpoint = saved ? MIN(first / etl->checkpoint_step, saved - 1) : 0;
    struct pass pass = { etl, sink, etl->first_number + checkpoint * etl->checkpoint_step, first };
    struct record_merge *merge = record_merge_new(
        etl, checkpoint ? &etl->checkpoints.items[checkpoint * etl->lanes.count] : NULL);
    bool ok = true;
    for (const struct record_batch *batch; (batch = record_merge_next(merge));) {
        warnings_add_all(warnings, &batch->warnings);
        ok = progress_update(progress, batch->bytes_read, error);
        if (!ok || !deliver(&pass, batch))
            break;
    }
    record_merge_free(merge);
    return ok;
}

static void update_lanes(struct etl *etl, bool only_new)
{
    if (etl->buffers.count != count_buffers(etl, only_new))
        etl_plan_lanes(etl, only_new);
}

static void warn_of_switch_batches(const struct etl *etl, struct warnings *warnings)
{
    const struct event_type *type;
    for (uint32_t index = 0; (type = event_type_at(&etl->stream, index)); index++) {
        if (type->provider != PROVIDER_KERNEL || type->id != HOOK_SWITCH_BATCH)
            continue;
        warn_file(warnings, etl->has_switch_lanes ? WARNING_NOTE : WARNING_INCOMPLETE,
                  etl->logs.items[0].label,
                  "%s; for the most reliable thread times, record with CSwitch and not "
                  "CompactCSwitch",
                  etl->has_switch_lanes ? "its compact context switches are shown as CSwitch events"
                                        : "its few compact context switches were not expanded");
    }
}

static bool scan(struct event_stream *stream, bool only_new, struct event_sink sink,
                 struct warnings *warnings, struct progress *progress, struct error *error)
{
    struct etl *etl = stream->reader;
    update_lanes(etl, only_new);
    warnings_add_all(warnings, &etl->warnings);
    catalog_begin_pass(stream->catalog);
    progress_begin(progress, "reading events", etl->stored_bytes);

    bool is_done = run_pass(etl, 0, sink, warnings, progress, error);
    warn_of_switch_batches(etl, warnings);
    if (stream->is_cut || !stream->has_ended || stream->duration_ms == 0)
        stream->duration_ms = stream->last_event_ms;
    return is_done;
}

bool etl_scan(struct event_stream *stream, struct event_sink sink, struct warnings *warnings,
              struct progress *progress, struct error *error)
{
    return scan(stream, false, sink, warnings, progress, error);
}

bool etl_scan_new(struct event_stream *stream, struct event_sink sink, struct warnings *warnings,
                  struct progress *progress, struct error *error)
{
    return scan(stream, true, sink, warnings, progress, error);
}

void etl_scan_from(struct event_stream *stream, uint64_t first, struct event_sink sink)
{
    struct warnings ignored = { 0 };
    struct error never;
    update_lanes(stream->reader, false);
    run_pass(stream->reader, first, sink, &ignored, NULL, &never);
    warnings_free(&ignored);
}
