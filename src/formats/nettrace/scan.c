/* A pass: makes events of the merged rows, by looking up what their ids meant in their block. */
#include "formats/nettrace/merge.h"

#include "base/number.h"

enum { RECENT_IDS = 1024, ROWS_FETCHED_AHEAD = 8 };

/* A block uses a few ids of metadata and of threads again and again. */
struct recent_id {
    const struct event_block *block;
    uint64_t id;
    uint32_t meaning;
};

struct pass {
    struct nettrace *trace;
    struct warnings *warnings;
    struct event_sink sink;
    uint64_t number, first_number, first_wanted;
    bool lacked_a_stack;
    struct recent_id kinds[RECENT_IDS], threads[RECENT_IDS];
};

/* What the id meant at this block, or NONE. */
static inline uint32_t meaning(struct recent_id *recent, struct history *ids, uint64_t id,
                               uint64_t horizon, const struct event_block *block)
{
    recent += (id + (uintptr_t)block) % RECENT_IDS;
    if (recent->id != id || recent->block != block)
        *recent = (struct recent_id){ block, id, history_value(ids, id, horizon, block->offset) };
    return recent->meaning;
}

static const struct event_type *type_without_metadata(struct pass *pass,
                                                      const struct event_block *block)
{
    const struct event_type *type = nettrace_unknown_type(pass->trace);
    if (type->count == 0)
        warn_file(pass->warnings, WARNING_DAMAGE, pass->trace->label,
                  "from the block at byte %s on, some events lack the metadata that names them",
                  number_grouped((double)block->offset, 0).text);
    return type;
}

/* Whether the id had a meaning, even if only the empty stack. */
static bool stack_table_has(struct stack_table *table, const struct stack_scope *scope,
                            uint64_t offset, uint32_t id)
{
    if (id - scope->first_id < scope->count)
        return true;
    const struct history_entry *entry = history_before(&table->earlier_series, id, offset);
    return entry && entry->when >= scope->horizon;
}

/* After damage that was seen, its own warning has said that stacks are missing. */
static void check_stack_id(struct pass *pass, const struct event_block *block, uint32_t id)
{
    struct nettrace *trace = pass->trace;
    if (pass->lacked_a_stack || trace->is_damaged ||
        stack_table_has(&trace->stacks, &block->stacks, block->offset, id))
        return;
    pass->lacked_a_stack = true;
    warn_file(pass->warnings, WARNING_DAMAGE, trace->label,
              "from the block at byte %s on, some events refer to stacks that the file lacks",
              number_grouped((double)block->offset, 0).text);
}

static inline void set_stack(struct pass *pass, const struct event_block *block, uint32_t id,
                             struct event *event)
{
    struct nettrace *trace = pass->trace;
    uint32_t stack = stack_table_find(&trace->stacks, &block->stacks, block->offset, id);
    if (stack == NONE && id)
        check_stack_id(pass, block, id);
    event->stack = stack == NONE ? (struct bytes){ 0 } : intern_bytes(&trace->stacks.stacks, stack);
    event->stack_key = stack == NONE ? 0 : (uint64_t)stack + 1;
}

static void set_thread_of_6(struct pass *pass, const struct event_block *block, uint64_t index,
                            struct event *event)
{
    struct nettrace *trace = pass->trace;
    uint32_t id = meaning(pass->threads, &trace->thread_ids, index, block->horizons.threads, block);
    struct nettrace_thread thread = { trace->pid, NO_ID, NULL };
    if (id != NONE)
        memcpy(&thread, intern_bytes(&trace->threads, id).data, sizeof thread);
    event->pid = thread.pid;
    event->tid = thread.tid;
    event->thread_name = thread.name;
}

static void apply_labels(struct nettrace *trace, const struct event_block *block, uint32_t label_id,
                         uint32_t kind, struct event *event)
{
    uint32_t id =
        label_id ? history_value(&trace->label_ids, label_id, block->horizons.labels, block->offset)
                 : NONE;
    event->activity = event->related_activity = (struct guid){ 0 };
    if (id == NONE)
        return;
    const struct label_list *list = (const void *)intern_bytes(&trace->label_lists, id).data;
    event->activity = list->activity;
    event->related_activity = list->related_activity;
    if (list->overrides.which && kind != NONE)
        event->type = nettrace_type_with(trace, kind, list->overrides);
}

static inline uint32_t kind_of(struct pass *pass, const struct merged_row *row)
{
    const struct event_block *block = &pass->trace->blocks.items[row->block];
    return meaning(pass->kinds, &pass->trace->kind_ids, row->metadata_id, block->horizons.kinds,
                   block);
}

static inline void fill_event(struct pass *pass, const struct row_activities *activities,
                              const struct merged_row *row, struct event *event)
{
    struct nettrace *trace = pass->trace;
    const struct event_block *block = &trace->blocks.items[row->block];
    event->number = pass->number++;
    event->ticks = (int64_t)row->ticks;
    event->time_ms = (double)(int64_t)(row->ticks - (uint64_t)trace->stream.start_ticks) /
                     trace->stream.ticks_per_ms;
    event->tid = (int64_t)(row->thread & INT64_MAX);
    event->cpu = row->cpu;
    event->payload = bytes_of(row->payload, row->payload_size);

    uint32_t kind = kind_of(pass, row);
    event->type = kind == NONE ? type_without_metadata(pass, block) : trace->kinds.items[kind].type;
    set_stack(pass, block, row->stack_id, event);
    if (trace->is_version_6) {
        set_thread_of_6(pass, block, row->thread, event);
        apply_labels(trace, block, row->labels, kind, event);
    } else {
        event->activity = activities[row->labels].own;
        event->related_activity = activities[row->labels].related;
    }
    catalog_observe(trace->stream.catalog, event);
}

/* Labels, or the payload, may give an event another type than its row names. */
static inline bool is_unwanted(struct pass *pass, const struct merged_row *row,
                               struct bytes unwanted)
{
    struct nettrace *trace = pass->trace;
    uint32_t kind = kind_of(pass, row);
    const struct event_type *type = kind == NONE ? NULL : trace->kinds.items[kind].type;

    return type && type->index < unwanted.size && unwanted.data[type->index] && !type->role &&
           !(trace->is_version_6 && row->labels) && pass->number < trace->stream.event_count;
}

/* False when the sink wants no more. */
static bool deliver(struct pass *pass, const struct row_batch *batch)
{
    struct nettrace *trace = pass->trace;
    if (batch->unreadable_at)
        warn_file(pass->warnings, WARNING_DAMAGE, trace->label, "can no longer be read at byte %s",
                  number_grouped((double)batch->unreadable_at, 0).text);
    if (batch->rows.count > 0 &&
        pass->number - pass->first_number == trace->checkpoints.count * ROWS_PER_CHECKPOINT)
        ARRAY_PUSH(trace->checkpoints, batch->first_key);

    struct event event = { .pid = trace->pid,
                           .pointer_size = trace->stream.pointer_size,
                           .stack_width = trace->stream.pointer_size };
    const struct merged_row *rows = batch->rows.items;
    const struct row_activities *activities = batch->activities.items;
    struct bytes unwanted = trace->stream.catalog->unwanted;
    for (size_t index = 0, count = batch->rows.count; index < count; index++) {
        /* The payloads are in the other core's cache. A first pass reads too few to fetch them. */
        if (unwanted.size > 0 && index + ROWS_FETCHED_AHEAD < count)
            __builtin_prefetch(rows[index + ROWS_FETCHED_AHEAD].payload);
        if (unwanted.size > 0 && is_unwanted(pass, &rows[index], unwanted)) {
            pass->number++;
            continue;
        }
        fill_event(pass, activities, &rows[index], &event);
        if (event.number >= pass->first_wanted && !pass->sink.event(pass->sink.context, &event))
            return false;
    }
    return true;
}

static int compare_blocks(const void *left, const void *right)
{
    const struct event_block *a = *(const struct event_block *const *)left;
    const struct event_block *b = *(const struct event_block *const *)right;
    if (a->first_ticks != b->first_ticks)
        return COMPARE(a->first_ticks, b->first_ticks);
    return COMPARE(a->offset, b->offset);
}

/* Has passes read the blocks from `first_block` on. The checkpoints of the same plan are kept. */
static void plan_blocks(struct nettrace *trace, size_t first_block)
{
    if (trace->planned.count == trace->blocks.count - first_block)
        return;
    trace->planned.count = trace->checkpoints.count = 0;
    for (size_t index = first_block; index < trace->blocks.count; index++)
        ARRAY_PUSH(trace->planned, &trace->blocks.items[index]);
    ARRAY_SORT(trace->planned, compare_blocks);
}

/* Starts at the last checkpoint at or before event `first`. */
static bool scan(struct nettrace *trace, uint64_t first, struct event_sink sink,
                 struct warnings *warnings, struct progress *progress, struct error *error)
{
    uint64_t first_number = trace->planned.count < trace->blocks.count ? trace->old_event_count : 0;
    struct pass pass = { trace, warnings, sink, first_number, first_number, .first_wanted = first };
    struct merge_key start = { INT64_MIN, 0 };
    if (trace->checkpoints.count) {
        size_t checkpoint = MIN(first / ROWS_PER_CHECKPOINT, trace->checkpoints.count - 1);
        start = trace->checkpoints.items[checkpoint];
        pass.number += checkpoint * ROWS_PER_CHECKPOINT;
    }

    struct row_merge *merge = row_merge_new(trace, start);
    bool ok = true;
    for (const struct row_batch *batch; (batch = row_merge_next(merge));) {
        ok = progress_update(progress, batch->bytes_read, error);
        if (!ok || !deliver(&pass, batch))
            break;
    }
    row_merge_free(merge);
    trace->stream.duration_ms = trace->stream.last_event_ms;
    return ok;
}

static bool scan_blocks(struct event_stream *stream, size_t first_block, struct event_sink sink,
                        struct warnings *warnings, struct progress *progress, struct error *error)
{
    struct nettrace *trace = stream->reader;
    uint64_t total = 0;
    for (size_t index = first_block; index < trace->blocks.count; index++)
        total += trace->blocks.items[index].size;
    plan_blocks(trace, first_block);
    warnings_add_all(warnings, &trace->warnings);
    catalog_begin_pass(stream->catalog);
    progress_begin(progress, "reading events", total);
    return scan(trace, 0, sink, warnings, progress, error);
}

bool nettrace_scan(struct event_stream *stream, struct event_sink sink, struct warnings *warnings,
                   struct progress *progress, struct error *error)
{
    return scan_blocks(stream, 0, sink, warnings, progress, error);
}

bool nettrace_scan_new(struct event_stream *stream, struct event_sink sink,
                       struct warnings *warnings, struct progress *progress, struct error *error)
{
    const struct nettrace *trace = stream->reader;
    return scan_blocks(stream, trace->first_new_block, sink, warnings, progress, error);
}

void nettrace_scan_from(struct event_stream *stream, uint64_t first, struct event_sink sink)
{
    struct warnings ignored = { 0 };
    struct error never;
    plan_blocks(stream->reader, 0);
    scan(stream->reader, first, sink, &ignored, NULL, &never);
    warnings_free(&ignored);
}
