#include "formats/etl/merge.h"

#include "events/merge_heap.h"
#include "os/relay.h"

#include <math.h>

/* A batch keeps its buffers in memory, so it ends after so many records or so many bytes. */
enum { MOST_RECORDS = 4096, MOST_SPENT_BYTES = 1 << 20 };

struct slot {
    struct record_batch batch;
    struct log_memories spent; /* buffers that ended in this batch, whose records point to them */
    ARRAY(struct switch_record) switches;
};

struct record_merge {
    const struct etl *etl;
    struct event_stream stream; /* a copy, since the pass counts each event in the original */
    struct lane_context context;
    struct lane_reader *readers;
    struct merge_heap heap;
    uint64_t records_taken;

    struct relay *relay;
    struct slot slots[RELAY_SLOTS];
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

static inline void add_record(struct slot *slot, const struct event_stream *stream,
                              const struct lane_reader *reader)
{
    const struct lane *lane = reader->lane;
    struct merged_record *merged = &slot->batch.records.items[slot->batch.records.count];
    relay_reclaim(merged);
    if (lane->of_switches) {
        struct switch_record *record = &slot->switches.items[slot->switches.count++];
        merged->header = lane_switch(reader, stream->pointer_size, record);
        merged->bytes = record->bytes;
        merged->stack_hash = 0;
    } else if (lane_record_is_whole(reader)) {
        merged->header = reader->record;
        merged->bytes = lane_record_bytes(reader).data;
        merged->stack_hash = record_stack_hash(&reader->record, merged->bytes);
    } else {
        return;
    }
    merged->ticks = reader->place.ticks;
    merged->time_ms = time_in_ms(stream, lane->log, reader->place.ticks);
    merged->cpu = lane->buffers[0]->cpu;
    slot->batch.records.count++;
}

static inline void take_earliest_record(struct record_merge *merge, struct slot *slot)
{
    const struct event_stream *stream = &merge->stream;
    struct lane_reader *reader = merge->heap.entries[0].run;
    add_record(slot, stream, reader);
    if (lane_advance(reader))
        merge_heap_replace_first(&merge->heap, entry_of(stream, reader));
    else
        merge_heap_remove_first(&merge->heap);
}

/* Makes the slot ready for a batch, and the one that the lanes give their buffers and warnings. */
static void begin_batch(struct record_merge *merge, struct slot *slot)
{
    struct lane_context *context = &merge->context;
    struct record_batch *batch = &slot->batch;
    while (slot->spent.list.count > 0)
        ARRAY_PUSH(context->spare.list, slot->spent.list.items[--slot->spent.list.count]);
    slot->spent.size = 0;
    context->spent = &slot->spent;
    context->warnings = &batch->warnings;

    batch->records.count = batch->places.count = slot->switches.count = 0;
    ARRAY_RESERVE(batch->records, MOST_RECORDS);
    if (merge->etl->has_switch_lanes)
        ARRAY_RESERVE(slot->switches, MOST_RECORDS);
}

static bool fill_batch(void *context, unsigned index)
{
    struct record_merge *merge = context;
    const struct etl *etl = merge->etl;
    struct slot *slot = &merge->slots[index];
    struct record_batch *batch = &slot->batch;
    uint64_t into_step = merge->records_taken % etl->checkpoint_step;
    uint64_t room = MIN(MOST_RECORDS, etl->checkpoint_step - into_step);

    /* The first batch already has the warnings from the start of the lanes. */
    if (merge->context.spent)
        warnings_free(&batch->warnings);
    begin_batch(merge, slot);
    for (size_t lane = 0; into_step == 0 && lane < etl->lanes.count; lane++)
        ARRAY_PUSH(batch->places, merge->readers[lane].place);

    while (merge->heap.count && batch->records.count < room && slot->spent.size < MOST_SPENT_BYTES)
        take_earliest_record(merge, slot);
    merge->records_taken += batch->records.count;
    batch->bytes_read = merge->context.bytes_read;
    return merge->heap.count > 0;
}

struct record_merge *record_merge_new(const struct etl *etl, const struct lane_place *places)
{
    struct record_merge *merge = relay_allocate(1, sizeof *merge);
    merge->etl = etl;
    merge->stream = etl->stream;
    merge->context.warnings = &merge->slots[0].batch.warnings;
    merge->readers = relay_allocate(etl->lanes.count, sizeof *merge->readers);
    for (size_t lane = 0; lane < etl->lanes.count; lane++) {
        struct lane_reader *reader = &merge->readers[lane];
        if (lane_start(reader, &etl->lanes.items[lane],
                       places ? places[lane] : (struct lane_place){ 0 }, &merge->context))
            merge_heap_push(&merge->heap, entry_of(&merge->stream, reader));
    }
    merge->relay = relay_new(fill_batch, merge);
    return merge;
}

const struct record_batch *record_merge_next(struct record_merge *merge)
{
    unsigned slot;
    return relay_take(merge->relay, &slot) ? &merge->slots[slot].batch : NULL;
}

static void free_memories(struct log_memories *memories)
{
    for (size_t index = 0; index < memories->list.count; index++)
        ARRAY_FREE(memories->list.items[index].bytes);
    ARRAY_FREE(memories->list);
}

void record_merge_free(struct record_merge *merge)
{
    relay_free(merge->relay);
    for (size_t lane = 0; lane < merge->etl->lanes.count; lane++)
        lane_finish(&merge->readers[lane]);
    for (struct slot *slot = merge->slots; slot < merge->slots + RELAY_SLOTS; slot++) {
        ARRAY_FREE(slot->batch.records);
        ARRAY_FREE(slot->batch.places);
        warnings_free(&slot->batch.warnings);
        free_memories(&slot->spent);
        ARRAY_FREE(slot->switches);
    }
    free_memories(&merge->context.spare);
    ARRAY_FREE(merge->context.scratch.bytes);
    merge_heap_free(&merge->heap);
    relay_release(merge->readers);
    relay_release(merge);
}
