/* Merges the lanes of all files into one pass in time order. */
#include "formats/etl/etl.h"

#include "events/merge_heap.h"

#include <math.h>

enum { PROGRESS_STEP = 1024 };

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
    struct lane_context context;
    struct lane_reader *readers;
    struct merge_heap heap;
    uint64_t number, next_checkpoint;
};

static inline double time_in_ms(const struct event_stream *stream, const struct log_file *log,
                                int64_t ticks)
{
    int64_t start = log->has_own_clock ? log->header.start_ticks : stream->start_ticks;
    double elapsed = (double)(int64_t)((uint64_t)ticks - (uint64_t)start);
    return elapsed / log->header.ticks_per_ms + log->start_ms;
}

static inline struct merge_entry entry_of(const struct event_stream *stream,
                                          struct lane_reader *reader)
{
    const struct lane *lane = reader->lane;
    struct merge_key key = { reader->place.ticks, lane->buffers[reader->place.buffer]->offset };
    if (lane->log->has_own_clock) {
        double ticks = time_in_ms(stream, lane->log, key.ticks) * stream->ticks_per_ms;
        key.ticks = (int64_t)fmax(-9e18, fmin(9e18, ticks + (double)stream->start_ticks));
    }
    /* A switch goes before the stack that was taken at the same tick. */
    key.position |= (uint64_t)!lane->of_switches << 63 | (uint64_t)lane->log_number << 55;
    return (struct merge_entry){ key, reader };
}

static struct pass begin_pass(struct etl *etl, bool only_new)
{
    if (etl->buffers.count != count_buffers(etl, only_new))
        etl_plan_lanes(etl, only_new);
    return (struct pass){ .etl = etl,
                          .readers = allocate(etl->lanes.count, sizeof(struct lane_reader)) };
}

/* From the last checkpoint at or before event `first`. */
static void start_lanes(struct pass *pass, uint64_t first)
{
    struct etl *etl = pass->etl;
    size_t count = etl->lanes.count, saved = count ? etl->checkpoints.count / count : 0;
    size_t checkpoint = saved ? MIN(first / etl->checkpoint_step, saved - 1) : 0;
    pass->number = etl->first_number + checkpoint * etl->checkpoint_step;
    pass->next_checkpoint = etl->first_number + saved * etl->checkpoint_step;
    for (size_t lane = 0; lane < count; lane++) {
        struct lane_place place = { 0 };
        if (checkpoint)
            place = etl->checkpoints.items[checkpoint * count + lane];
        if (lane_start(&pass->readers[lane], &etl->lanes.items[lane], place, &pass->context))
            merge_heap_push(&pass->heap, entry_of(&etl->stream, &pass->readers[lane]));
    }
}

static void save_checkpoint(struct pass *pass)
{
    struct etl *etl = pass->etl;
    for (size_t lane = 0; lane < etl->lanes.count; lane++)
        ARRAY_PUSH(etl->checkpoints, pass->readers[lane].place);
    pass->next_checkpoint += etl->checkpoint_step;
}

static void end_pass(struct pass *pass)
{
    for (size_t lane = 0; lane < pass->etl->lanes.count; lane++)
        lane_finish(&pass->readers[lane]);
    free(pass->readers);
    ARRAY_FREE(pass->heap.entries);
    ARRAY_FREE(pass->context.scratch.bytes);
}

static bool run_pass(struct pass *pass, uint64_t first, struct event_sink sink,
                     struct progress *progress, struct error *error)
{
    struct etl *etl = pass->etl;
    struct event event = { 0 };
    for (uint64_t step = 0; pass->heap.entries.count; step++) {
        if (step % PROGRESS_STEP == 0 &&
            !progress_update(progress, pass->context.bytes_read, error))
            return false;
        if (pass->number == pass->next_checkpoint)
            save_checkpoint(pass);

        struct lane_reader *reader = pass->heap.entries.items[0].run;
        if (lane_event(reader, &etl->decoder, &event)) {
            event.number = pass->number++;
            event.time_ms = time_in_ms(&etl->stream, reader->lane->log, event.ticks);
            catalog_observe(etl->stream.catalog, &event);
            if (event.number >= first && !sink.event(sink.context, &event))
                return true;
        }
        if (lane_advance(reader))
            merge_heap_replace_first(&pass->heap, entry_of(&etl->stream, reader));
        else
            merge_heap_remove_first(&pass->heap);
    }
    return true;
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
    struct pass pass = begin_pass(etl, only_new);
    warnings_add_all(warnings, &etl->warnings);
    catalog_begin_pass(stream->catalog);
    progress_begin(progress, "reading events", etl->stored_bytes);

    pass.context.warnings = warnings;
    start_lanes(&pass, 0);
    bool is_done = run_pass(&pass, 0, sink, progress, error);
    end_pass(&pass);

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
    struct pass pass = begin_pass(stream->reader, false);
    pass.context.warnings = &ignored;
    start_lanes(&pass, first);
    run_pass(&pass, first, sink, NULL, &never);
    end_pass(&pass);
    warnings_free(&ignored);
}
