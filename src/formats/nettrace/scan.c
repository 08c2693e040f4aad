/* A pass: opens each block when it is due, splits it into runs in time order, and merges them. */
#include "formats/nettrace/nettrace.h"

#include "base/number.h"

enum { PROGRESS_STEP = 1024, CHECKPOINT_STEP = 4096, RECENT_IDS = 32 };

/* A block uses a few ids of metadata and of threads again and again. */
struct recent_ids {
    struct {
        uint64_t id;
        uint32_t meaning;
        bool is_set;
    } slots[RECENT_IDS];
};

struct open_block {
    const struct event_block *block;
    size_t runs_left;
    struct recent_ids kinds, threads;
    uint8_t bytes[];
};

/* Rows of one block whose times do not fall. `reader` holds the next to be delivered. */
struct run {
    struct open_block *open;
    struct row_reader reader;
};

struct pass {
    struct nettrace *trace;
    struct warnings *warnings;
    struct merge_heap heap;
    size_t next_block;
    struct merge_key start; /* earlier events are skipped */
    uint64_t number, bytes_read;
};

static inline struct merge_key key_of(const struct run *run)
{
    return (struct merge_key){ (int64_t)run->reader.row.ticks,
                               run->open->block->offset + run->reader.cursor.position };
}

static void release_block(struct open_block *open)
{
    if (--open->runs_left == 0)
        free(open);
}

static void free_run(struct run *run)
{
    release_block(run->open);
    free(run);
}

/* `first` holds the run's first row, and `end` is where its last one ends. */
static void add_run(struct pass *pass, struct open_block *open, const struct row_reader *first,
                    size_t end)
{
    struct run *run = allocate(1, sizeof *run);
    *run = (struct run){ .open = open, .reader = *first };
    run->reader.cursor.size = end;
    open->runs_left++;
    while (merge_key_before(key_of(run), pass->start)) {
        if (!row_next(&run->reader)) {
            free_run(run);
            return;
        }
    }
    merge_heap_push(&pass->heap, (struct merge_entry){ key_of(run), run });
}

static void split_into_runs(struct pass *pass, struct open_block *open, struct row_reader reader)
{
    struct row_reader first = reader;
    for (bool more = true; more;) {
        size_t end = reader.cursor.position;
        int64_t ticks = (int64_t)reader.row.ticks;
        more = row_next(&reader);
        if (!more || (int64_t)reader.row.ticks < ticks) {
            add_run(pass, open, &first, end);
            first = reader;
        }
    }
}

static void add_known_runs(struct pass *pass, struct open_block *open, struct row_reader reader)
{
    const struct event_block *block = open->block;
    const struct run_start *starts = &pass->trace->run_starts.items[block->first_run];
    for (uint32_t run = 0; run < block->run_count; run++) {
        reader.row = starts[run].row;
        reader.row.payload.data = open->bytes + starts[run].payload_at;
        reader.cursor.position = starts[run].end;
        add_run(pass, open, &reader,
                run + 1 < block->run_count ? starts[run + 1].previous_end : block->size);
    }
}

static void open_block(struct pass *pass, const struct event_block *block)
{
    struct open_block *open = reallocate(NULL, sizeof *open + block->size, 1);
    *open = (struct open_block){ .block = block, .runs_left = 1 };
    size_t size = file_read_at(pass->trace->file, block->offset, open->bytes, block->size);
    pass->bytes_read += size;
    if (size < block->size)
        warn(pass->warnings, WARNING_DAMAGE, "%s: can no longer be read at byte %s",
             pass->trace->label, number_grouped((double)(block->offset + size), 0).text);

    struct row_reader reader =
        row_reader_of(bytes_of(open->bytes, size), pass->trace->is_version_6);
    if (block->run_count && size == block->size)
        add_known_runs(pass, open, reader);
    else if (row_next(&reader))
        split_into_runs(pass, open, reader);
    release_block(open);
}

static inline void open_due_blocks(struct pass *pass)
{
    for (; pass->next_block < pass->trace->blocks.count; pass->next_block++) {
        const struct event_block *block = &pass->trace->blocks.items[pass->next_block];
        if (pass->heap.entries.count && block->first_ticks > pass->heap.entries.items[0].key.ticks)
            return;
        if (block->last_ticks >= pass->start.ticks)
            open_block(pass, block);
    }
}

/* What the id meant at this block, or NONE. */
static inline uint32_t meaning(struct recent_ids *recent, struct history *ids, uint64_t id,
                               uint64_t horizon, const struct event_block *block)
{
    size_t slot = id % RECENT_IDS;
    if (recent->slots[slot].id != id || !recent->slots[slot].is_set) {
        recent->slots[slot].id = id;
        recent->slots[slot].meaning = history_value(ids, id, horizon, block->offset);
        recent->slots[slot].is_set = true;
    }
    return recent->slots[slot].meaning;
}

static const struct event_type *type_without_metadata(struct pass *pass,
                                                      const struct event_block *block)
{
    const struct event_type *type = nettrace_unknown_type(pass->trace);
    if (type->count == 0)
        warn(pass->warnings, WARNING_DAMAGE,
             "%s: from the block at byte %s on, some events lack the metadata that names them",
             pass->trace->label, number_grouped((double)block->offset, 0).text);
    return type;
}

static inline void set_stack(struct nettrace *trace, const struct run *run, struct event *event)
{
    const struct event_block *block = run->open->block;
    uint32_t stack =
        stack_table_find(&trace->stacks, &block->stacks, block->offset, run->reader.row.stack_id);
    event->stack = stack == NONE ? (struct bytes){ 0 } : intern_bytes(&trace->stacks.stacks, stack);
    event->stack_key = stack == NONE ? 0 : (uint64_t)stack + 1;
}

static void set_thread_of_6(struct nettrace *trace, const struct run *run, struct event *event)
{
    const struct event_block *block = run->open->block;
    uint32_t id = meaning(&run->open->threads, &trace->thread_ids, run->reader.row.thread,
                          block->horizons.threads, block);
    struct nettrace_thread thread = { trace->pid, NO_ID, NULL };
    if (id != NONE)
        memcpy(&thread, intern_bytes(&trace->threads, id).data, sizeof thread);
    event->pid = thread.pid;
    event->tid = thread.tid;
    event->thread_name = thread.name;
}

static void apply_labels(struct nettrace *trace, const struct run *run, uint32_t kind,
                         struct event *event)
{
    const struct event_block *block = run->open->block;
    uint32_t id = history_value(&trace->label_ids, run->reader.row.label_id, block->horizons.labels,
                                block->offset);
    if (id == NONE)
        return;
    const struct label_list *list = (const void *)intern_bytes(&trace->label_lists, id).data;
    event->activity = list->activity;
    event->related_activity = list->related_activity;
    if (list->overrides.which && kind != NONE)
        event->type = nettrace_type_with(trace, kind, list->overrides);
}

static inline void fill_event(struct pass *pass, struct run *run, struct event *event)
{
    struct nettrace *trace = pass->trace;
    const struct row *row = &run->reader.row;
    event->number = pass->number++;
    event->ticks = (int64_t)row->ticks;
    event->time_ms = (double)(int64_t)(row->ticks - (uint64_t)trace->stream.start_ticks) /
                     trace->stream.ticks_per_ms;
    event->tid = (int64_t)(row->thread & INT64_MAX);
    event->cpu = row->cpu;
    event->payload = row->payload;
    event->activity = row->activity;
    event->related_activity = row->related_activity;

    const struct event_block *block = run->open->block;
    uint32_t kind = meaning(&run->open->kinds, &trace->kind_ids, row->metadata_id,
                            block->horizons.kinds, block);
    event->type = kind == NONE ? type_without_metadata(pass, block) : trace->kinds.items[kind].type;
    set_stack(trace, run, event);
    if (trace->is_version_6)
        set_thread_of_6(trace, run, event);
    if (row->label_id)
        apply_labels(trace, run, kind, event);
    catalog_observe(trace->stream.catalog, event);
}

static bool run_pass(struct pass *pass, uint64_t first, struct event_sink sink,
                     struct progress *progress, struct error *error)
{
    struct nettrace *trace = pass->trace;
    struct event event = { .pid = trace->pid,
                           .pointer_size = trace->stream.pointer_size,
                           .stack_width = trace->stream.pointer_size };
    for (open_due_blocks(pass); pass->heap.entries.count; open_due_blocks(pass)) {
        uint64_t step = pass->number - trace->first_number;
        if (step % PROGRESS_STEP == 0 && !progress_update(progress, pass->bytes_read, error))
            return false;
        if (step == trace->checkpoints.count * CHECKPOINT_STEP)
            ARRAY_PUSH(trace->checkpoints, pass->heap.entries.items[0].key);

        struct run *run = pass->heap.entries.items[0].run;
        fill_event(pass, run, &event);
        if (event.number >= first && !sink.event(sink.context, &event))
            return true;
        if (row_next(&run->reader)) {
            merge_heap_replace_first(&pass->heap, (struct merge_entry){ key_of(run), run });
        } else {
            merge_heap_remove_first(&pass->heap);
            free_run(run);
        }
    }
    return true;
}

/* From the last checkpoint at or before event `first`. */
static bool scan(struct nettrace *trace, uint64_t first, struct event_sink sink,
                 struct warnings *warnings, struct progress *progress, struct error *error)
{
    struct pass pass = { .trace = trace,
                         .warnings = warnings,
                         .start = { INT64_MIN, 0 },
                         .number = trace->first_number };
    if (trace->checkpoints.count) {
        size_t checkpoint = MIN(first / CHECKPOINT_STEP, trace->checkpoints.count - 1);
        pass.start = trace->checkpoints.items[checkpoint];
        pass.number += checkpoint * CHECKPOINT_STEP;
    }
    bool is_done = run_pass(&pass, first, sink, progress, error);
    for (size_t index = 0; index < pass.heap.entries.count; index++)
        free_run(pass.heap.entries.items[index].run);
    ARRAY_FREE(pass.heap.entries);
    trace->stream.duration_ms = trace->stream.last_event_ms;
    return is_done;
}

bool nettrace_scan(struct event_stream *stream, struct event_sink sink, struct warnings *warnings,
                   struct progress *progress, struct error *error)
{
    struct nettrace *trace = stream->reader;
    uint64_t total = 0;
    for (size_t index = 0; index < trace->blocks.count; index++)
        total += trace->blocks.items[index].size;
    warnings_add_all(warnings, &trace->warnings);
    catalog_begin_pass(stream->catalog);
    progress_begin(progress, "reading events", total);
    return scan(trace, 0, sink, warnings, progress, error);
}

void nettrace_scan_from(struct event_stream *stream, uint64_t first, struct event_sink sink)
{
    struct warnings ignored = { 0 };
    struct error never;
    scan(stream->reader, first, sink, &ignored, NULL, &never);
    warnings_free(&ignored);
}
