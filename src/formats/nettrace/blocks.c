/* What opening takes from each block: time spans, lost events, and the meanings of ids. */
#include "formats/nettrace/survey.h"

enum { LEAST_HEADER_SIZE = 20, ROWS_ARE_COMPRESSED = 1 };

struct row_reader row_reader_of(struct bytes block, bool is_version_6)
{
    struct row_reader reader = { .cursor = cursor_over(block), .is_version_6 = is_version_6 };
    size_t header_size = cursor_u16(&reader.cursor);
    reader.is_compressed = cursor_u16(&reader.cursor) & ROWS_ARE_COMPRESSED;
    cursor_seek(&reader.cursor, header_size < LEAST_HEADER_SIZE ? SIZE_MAX : header_size);
    return reader;
}

bool row_read_plain(struct row_reader *reader)
{
    struct cursor *outer = &reader->cursor;
    struct cursor c = cursor_over(cursor_take(outer, cursor_u32(outer)));
    struct row *row = &reader->row;
    row->metadata_id = cursor_u32(&c) & INT32_MAX;
    row->sequence = cursor_u32(&c);
    row->thread = cursor_u64(&c);
    row->capturing_thread = cursor_u64(&c);
    row->cpu = cursor_u32(&c);
    row->stack_id = cursor_u32(&c);
    row->ticks = cursor_u64(&c);
    if (reader->is_version_6) {
        row->label_id = cursor_u32(&c);
    } else {
        row->activity = cursor_guid(&c);
        row->related_activity = cursor_guid(&c);
        cursor_skip(outer, MIN(-outer->position & 3, cursor_left(outer)));
    }
    row->payload = cursor_take(&c, cursor_u32(&c));
    if (!cursor_ok(&c))
        cursor_fail(outer);
    return cursor_ok(outer);
}

static void stack_table_define(struct stack_table *table, uint64_t offset, uint32_t id,
                               struct bytes stack)
{
    struct stack_scope *scope = &table->scope;
    if (id != scope->first_id + scope->count) {
        for (uint32_t index = 0; index < scope->count; index++)
            history_add(&table->earlier_series, scope->first_id + index, offset,
                        table->slots.items[scope->first_slot + index]);
        *scope = (struct stack_scope){ table->slots.count, id, 0, scope->horizon };
    }
    ARRAY_PUSH(table->slots, stack.size ? intern_add(&table->stacks, stack) : NONE);
    scope->count++;
}

void stack_table_forget(struct stack_table *table, uint64_t offset)
{
    table->scope = (struct stack_scope){ .first_slot = table->slots.count, .horizon = offset };
}

enum { FORGETS_THREADS = 1, FORGETS_METADATA = 2, LAST_LABEL = 0x80 };
enum { THREAD_NAME = 1, THREAD_PID = 2, THREAD_TID = 3, THREAD_KEY_VALUE = 4 };

enum label_kind {
    LABEL_ACTIVITY = 1,
    LABEL_RELATED_ACTIVITY,
    LABEL_TRACE_ID,
    LABEL_SPAN_ID,
    LABEL_TEXT,
    LABEL_NUMBER,
    LABEL_OPCODE,
    LABEL_KEYWORDS,
    LABEL_LEVEL,
    LABEL_VERSION,
};

/*
 * The number of the last event that the thread captured. Version 6 forgets threads and declares
 * them again, so there a thread that seems new may be anywhere in its count: at `first_seen`.
 */
static uint32_t *sequence_of(struct nettrace *trace, uint64_t thread, uint32_t first_seen)
{
    uint32_t slot =
        map_get_or_put(&trace->sequence_slots, thread, (uint32_t)trace->sequences.count);
    if (slot == trace->sequences.count)
        ARRAY_PUSH(trace->sequences, trace->horizons.threads ? first_seen : 0);
    return &trace->sequences.items[slot];
}

static void count_lost(struct nettrace *trace, uint64_t count)
{
    if (!trace->is_damaged)
        trace->stream.events_lost += count;
}

bool nettrace_take_events(struct nettrace *trace, const struct block_survey *survey)
{
    for (size_t index = 0; index < survey->spans.count; index++) {
        const struct sequence_span *span = &survey->spans.items[index];
        uint32_t *last = sequence_of(trace, span->thread, span->first - 1);
        count_lost(trace, events_between(*last, span->first - 1) + span->lost);
        *last = span->last;
    }
    if (survey->size)
        ARRAY_PUSH(trace->blocks,
                   (struct event_block){ .offset = survey->offset,
                                         .size = survey->size,
                                         .first_run = (uint32_t)trace->run_starts.count,
                                         .run_count = (uint32_t)survey->runs.count,
                                         .first_ticks = survey->first_ticks,
                                         .last_ticks = survey->last_ticks,
                                         .horizons = trace->horizons,
                                         .stacks = trace->stacks.scope });
    for (size_t index = 0; index < survey->runs.count; index++)
        ARRAY_PUSH(trace->run_starts, survey->runs.items[index]);
    return survey->is_whole;
}

static void take_sequence_number(struct nettrace *trace, struct cursor *c, bool removes_thread)
{
    uint64_t thread = trace->is_version_6 ? cursor_varint(c) : cursor_u64(c);
    uint32_t sequence = trace->is_version_6 ? (uint32_t)cursor_varint(c) : cursor_u32(c);
    if (!cursor_ok(c))
        return;
    /* The number is only a lower bound. */
    uint32_t *last = sequence_of(trace, thread, sequence);
    uint32_t lost = events_between(*last, sequence);
    count_lost(trace, lost);
    *last += lost;
    if (removes_thread)
        *last = 0;
}

static void take_sequence_point(struct nettrace *trace, uint64_t offset, struct cursor *c)
{
    cursor_skip(c, 8);
    uint32_t flags = trace->is_version_6 ? cursor_u32(c) : 0;
    for (uint32_t count = cursor_u32(c); count > 0 && cursor_ok(c); count--)
        take_sequence_number(trace, c, false);

    stack_table_forget(&trace->stacks, offset);
    trace->horizons.labels = offset;
    if (flags & FORGETS_METADATA)
        trace->horizons.kinds = offset;
    if (flags & FORGETS_THREADS) {
        trace->horizons.threads = offset;
        map_free(&trace->sequence_slots);
        trace->sequences.count = 0;
    }
}

static void take_stacks(struct nettrace *trace, uint64_t offset, struct cursor *c)
{
    uint32_t id = cursor_u32(c);
    for (uint32_t count = cursor_u32(c); count > 0 && cursor_ok(c); count--) {
        struct bytes stack = cursor_take(c, cursor_u32(c));
        if (stack.size % trace->stream.pointer_size)
            cursor_fail(c);
        else if (cursor_ok(c))
            stack_table_define(&trace->stacks, offset, id++, stack);
    }
}

static void take_thread(struct nettrace *trace, uint64_t offset, struct cursor *outer)
{
    struct cursor c = take_sized_part(outer);
    uint64_t index = cursor_varint(&c);
    struct nettrace_thread thread = { trace->pid, NO_ID, NULL };
    for (bool is_known = true; is_known && cursor_left(&c);) {
        unsigned item = cursor_u8(&c);
        if (item == THREAD_NAME) {
            uint32_t name = intern_add_repaired(&trace->thread_names, take_sized_text(&c));
            thread.name = intern_text(&trace->thread_names, name);
        } else if (item == THREAD_PID) {
            thread.pid = (int64_t)(cursor_varint(&c) & INT64_MAX);
        } else if (item == THREAD_TID) {
            thread.tid = (int64_t)(cursor_varint(&c) & INT64_MAX);
        } else if (item == THREAD_KEY_VALUE) {
            take_sized_text(&c);
            take_sized_text(&c);
        } else {
            is_known = false;
        }
    }
    if (cursor_ok(&c))
        history_add(&trace->thread_ids, index, offset,
                    intern_add(&trace->threads, bytes_of(&thread, sizeof thread)));
    else
        cursor_fail(outer);
}

static void take_label(struct cursor *c, unsigned kind, struct label_list *list)
{
    struct overrides *overrides = &list->overrides;
    switch (kind) {
    case LABEL_ACTIVITY:
        list->activity = cursor_guid(c);
        break;
    case LABEL_RELATED_ACTIVITY:
        list->related_activity = cursor_guid(c);
        break;
    case LABEL_TRACE_ID:
    case LABEL_SPAN_ID:
        cursor_skip(c, kind == LABEL_TRACE_ID ? 16 : 8);
        break;
    case LABEL_TEXT:
        take_sized_text(c);
        take_sized_text(c);
        break;
    case LABEL_NUMBER:
        take_sized_text(c);
        cursor_varint(c);
        break;
    case LABEL_OPCODE:
        overrides->opcode = cursor_u8(c);
        overrides->which |= SETS_OPCODE;
        break;
    case LABEL_KEYWORDS:
        overrides->keywords = cursor_u64(c);
        overrides->which |= SETS_KEYWORDS;
        break;
    case LABEL_LEVEL:
        overrides->level = cursor_u8(c);
        overrides->which |= SETS_LEVEL;
        break;
    case LABEL_VERSION:
        overrides->version = cursor_u8(c);
        overrides->which |= SETS_VERSION;
        break;
    default:
        cursor_fail(c);
    }
}

static void take_label_lists(struct nettrace *trace, uint64_t offset, struct cursor *c)
{
    uint32_t id = cursor_u32(c);
    for (uint32_t count = cursor_u32(c); count > 0 && cursor_ok(c); count--) {
        struct label_list list = { 0 };
        for (unsigned kind = 0; !(kind & LAST_LABEL) && cursor_ok(c);) {
            kind = cursor_u8(c);
            take_label(c, kind & ~(unsigned)LAST_LABEL, &list);
        }
        if (cursor_ok(c))
            history_add(&trace->label_ids, id++, offset,
                        intern_add(&trace->label_lists, bytes_of(&list, sizeof list)));
    }
}

bool nettrace_take_block(struct nettrace *trace, enum block_kind kind, uint64_t offset,
                         struct bytes body)
{
    struct cursor c = cursor_over(body);
    switch (kind) {
    case BLOCK_METADATA:
        return nettrace_take_metadata(trace, offset, body);
    case BLOCK_SEQUENCE_POINT:
        take_sequence_point(trace, offset, &c);
        break;
    case BLOCK_STACKS:
        take_stacks(trace, offset, &c);
        break;
    case BLOCK_THREADS:
        while (cursor_left(&c))
            take_thread(trace, offset, &c);
        break;
    case BLOCK_REMOVED_THREADS:
        while (cursor_left(&c))
            take_sequence_number(trace, &c, true);
        break;
    default:
        take_label_lists(trace, offset, &c);
    }
    return cursor_ok(&c);
}
