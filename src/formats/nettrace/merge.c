#include "formats/nettrace/merge.h"

#include "os/relay.h"

/* A batch keeps its blocks in memory, and one event of a heap snapshot fills a block. */
enum { MOST_SPENT_BYTES = 2 << 20 };

struct open_block {
    const struct event_block *block;
    size_t runs_left;
    size_t power; /* two to this power is the size of its memory */
    struct open_block *next_spent;
    uint8_t bytes[];
};

/* Rows of one block whose times do not fall. `reader` holds the next to be delivered. */
struct run {
    struct open_block *open;
    struct row_reader reader;
};

struct slot {
    struct row_batch batch;
    struct open_block *spent; /* blocks that ended in this batch, whose rows still point to them */
    size_t spent_bytes;
};

struct row_merge {
    const struct nettrace *trace;
    struct merge_key start;
    struct merge_heap heap;
    size_t next_block;
    uint64_t bytes_read, rows_taken;

    /* musl would unmap each freed block, and the next would wait for fresh pages. */
    struct open_block *spare[64]; /* by their power */

    struct relay *relay;
    struct slot slots[RELAY_SLOTS], *filling;
};

static inline struct merge_key key_of(const struct run *run)
{
    return (struct merge_key){ (int64_t)run->reader.row.ticks,
                               run->open->block->offset + run->reader.cursor.position };
}

static void release_block(struct row_merge *merge, struct open_block *open)
{
    if (--open->runs_left == 0) {
        open->next_spent = merge->filling->spent;
        merge->filling->spent = open;
        merge->filling->spent_bytes += open->block->size;
    }
}

static struct open_block *take_spare_block(struct row_merge *merge, const struct event_block *block)
{
    unsigned power = 64 - (unsigned)__builtin_clzll(sizeof(struct open_block) + block->size - 1);
    struct open_block *open = merge->spare[power];
    if (open)
        merge->spare[power] = open->next_spent;
    else
        open = reallocate(NULL, (size_t)1 << power, 1);
    *open = (struct open_block){ .block = block, .runs_left = 1, .power = power };
    return open;
}

static void recycle_spent_blocks(struct row_merge *merge, struct slot *slot)
{
    while (slot->spent) {
        struct open_block *open = slot->spent, **spare = &merge->spare[open->power];
        slot->spent = open->next_spent;
        open->next_spent = *spare;
        *spare = open;
    }
    slot->spent_bytes = 0;
}

static void free_blocks(struct open_block *list)
{
    for (struct open_block *next; list; list = next) {
        next = list->next_spent;
        free(list);
    }
}

static void free_run(struct row_merge *merge, struct run *run)
{
    release_block(merge, run->open);
    free(run);
}

/* `first` holds the run's first row, and `end` is where its last one ends. */
static void add_run(struct row_merge *merge, struct open_block *open,
                    const struct row_reader *first, size_t end)
{
    struct run *run = allocate(1, sizeof *run);
    *run = (struct run){ .open = open, .reader = *first };
    run->reader.cursor.size = end;
    open->runs_left++;
    while (merge_key_before(key_of(run), merge->start)) {
        if (!row_next(&run->reader)) {
            free_run(merge, run);
            return;
        }
    }
    merge_heap_push(&merge->heap, (struct merge_entry){ key_of(run), run });
}

static void split_into_runs(struct row_merge *merge, struct open_block *open,
                            struct row_reader reader)
{
    struct row_reader first = reader;
    for (bool more = true; more;) {
        size_t end = reader.cursor.position;
        int64_t ticks = (int64_t)reader.row.ticks;
        more = row_next(&reader);
        if (!more || (int64_t)reader.row.ticks < ticks) {
            add_run(merge, open, &first, end);
            first = reader;
        }
    }
}

static void add_known_runs(struct row_merge *merge, struct open_block *open,
                           struct row_reader reader)
{
    const struct event_block *block = open->block;
    const struct run_start *starts = &merge->trace->run_starts.items[block->first_run];
    for (uint32_t run = 0; run < block->run_count; run++) {
        reader.row = starts[run].row;
        reader.row.payload.data = open->bytes + starts[run].payload_at;
        reader.cursor.position = starts[run].end;
        add_run(merge, open, &reader,
                run + 1 < block->run_count ? starts[run + 1].previous_end : block->size);
    }
}

static void open_block(struct row_merge *merge, const struct event_block *block)
{
    struct open_block *open = take_spare_block(merge, block);
    size_t size = file_read_at(merge->trace->file, block->offset, open->bytes, block->size);
    merge->bytes_read += size;
    if (size < block->size && !merge->filling->batch.unreadable_at)
        merge->filling->batch.unreadable_at = block->offset + size;

    struct row_reader reader =
        row_reader_of(bytes_of(open->bytes, size), merge->trace->is_version_6);
    if (block->run_count && size == block->size)
        add_known_runs(merge, open, reader);
    else if (row_next(&reader))
        split_into_runs(merge, open, reader);
    release_block(merge, open);
}

/* False when no row is left. */
static inline bool open_due_blocks(struct row_merge *merge)
{
    const struct merge_heap *heap = &merge->heap;
    for (; merge->next_block < merge->trace->planned.count; merge->next_block++) {
        const struct event_block *block = merge->trace->planned.items[merge->next_block];
        if (heap->count && block->first_ticks > heap->entries[0].key.ticks)
            break;
        if (block->last_ticks >= merge->start.ticks)
            open_block(merge, block);
    }
    return heap->count > 0;
}

static inline uint32_t activities_of(struct row_batch *batch, const struct row *row)
{
    struct row_activities *next = &batch->activities.items[batch->activities.count];
    if (batch->activities.count == 0 || !guid_equal(&next[-1].own, &row->activity) ||
        !guid_equal(&next[-1].related, &row->related_activity)) {
        relay_reclaim(next);
        *next = (struct row_activities){ row->activity, row->related_activity };
        batch->activities.count++;
    }
    return (uint32_t)batch->activities.count - 1;
}

/* Until this time the earliest run stays so: no other run has a row, and no block is due. */
static inline int64_t lead_ticks(const struct row_merge *merge)
{
    const struct nettrace *trace = merge->trace;
    int64_t ticks = merge->next_block < trace->planned.count
                        ? trace->planned.items[merge->next_block]->first_ticks
                        : INT64_MAX;
    for (size_t child = 1; child < MIN(merge->heap.count, 3); child++)
        ticks = MIN(ticks, merge->heap.entries[child].key.ticks);
    return ticks;
}

/* Takes at least one row, and leaves the batch with at most `room`. */
static inline void take_earliest_rows(struct row_merge *merge, struct row_batch *batch, size_t room)
{
    struct run *run = merge->heap.entries[0].run;
    const struct row *row = &run->reader.row;
    uint32_t block = (uint32_t)(run->open->block - merge->trace->blocks.items);
    int64_t lead = lead_ticks(merge);
    do {
        struct merged_row *merged = &batch->rows.items[batch->rows.count++];
        relay_reclaim(merged);
        *merged = (struct merged_row){ row->ticks,
                                       row->thread,
                                       row->payload.data,
                                       (uint32_t)row->payload.size,
                                       row->metadata_id,
                                       row->cpu,
                                       row->stack_id,
                                       block,
                                       run->reader.is_version_6 ? row->label_id
                                                                : activities_of(batch, row) };
        if (!row_next(&run->reader)) {
            merge_heap_remove_first(&merge->heap);
            free_run(merge, run);
            return;
        }
    } while ((int64_t)row->ticks < lead && batch->rows.count < room);
    merge_heap_replace_first(&merge->heap, (struct merge_entry){ key_of(run), run });
}

static bool fill_batch(void *context, unsigned index)
{
    struct row_merge *merge = context;
    struct slot *slot = merge->filling = &merge->slots[index];
    struct row_batch *batch = &slot->batch;
    size_t room = ROWS_PER_CHECKPOINT - merge->rows_taken % ROWS_PER_CHECKPOINT;
    recycle_spent_blocks(merge, slot);
    batch->rows.count = batch->activities.count = 0;
    batch->unreadable_at = 0;
    ARRAY_RESERVE(batch->rows, room);
    ARRAY_RESERVE(batch->activities, room);

    bool has_more = open_due_blocks(merge);
    if (has_more)
        batch->first_key = merge->heap.entries[0].key;
    while (has_more && batch->rows.count < room && slot->spent_bytes < MOST_SPENT_BYTES) {
        take_earliest_rows(merge, batch, room);
        has_more = open_due_blocks(merge);
    }
    merge->rows_taken += batch->rows.count;
    batch->bytes_read = merge->bytes_read;
    return has_more;
}

struct row_merge *row_merge_new(const struct nettrace *trace, struct merge_key start)
{
    struct row_merge *merge = relay_allocate(1, sizeof *merge);
    merge->trace = trace;
    merge->start = start;
    merge->relay = relay_new(fill_batch, merge);
    return merge;
}

const struct row_batch *row_merge_next(struct row_merge *merge)
{
    unsigned slot;
    return relay_take(merge->relay, &slot) ? &merge->slots[slot].batch : NULL;
}

void row_merge_free(struct row_merge *merge)
{
    relay_free(merge->relay);
    for (size_t index = 0; index < merge->heap.count; index++)
        free_run(merge, merge->heap.entries[index].run);
    merge_heap_free(&merge->heap);
    for (unsigned slot = 0; slot < RELAY_SLOTS; slot++) {
        free_blocks(merge->slots[slot].spent);
        ARRAY_FREE(merge->slots[slot].batch.rows);
        ARRAY_FREE(merge->slots[slot].batch.activities);
    }
    for (size_t power = 0; power < COUNT_OF(merge->spare); power++)
        free_blocks(merge->spare[power]);
    relay_release(merge);
}
