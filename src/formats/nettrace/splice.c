/* Takes the streams apart. slices.c keeps and writes their events. */
#include "formats/nettrace/slices.h"

#include "base/text.h"
#include "events/providers.h"
#include "formats/put.h"
#include "os/clock.h"

#include <math.h>

enum { MOST_ADDRESSES = 256 * 1024, SPARE_NAMES = 1 << 20 };
enum { METHOD_LOAD = 143, METHOD_RUNDOWN = 144, CALENDAR_SIZE = 16 };

/* The sampler sleeps for a millisecond after a round, whose samples are microseconds apart. */
#define BETWEEN_ROUNDS_MS 0.5

/* One piece of metadata. Its id in what is written is its index plus 1. */
struct spliced_kind {
    enum { ROLE_EVENT, ROLE_SAMPLE, ROLE_NAME, ROLE_LOAD, ROLE_PROCESS } role;
    uint32_t as_name; /* for a load: the kind that a rundown tells the same with */
    bool is_method;
};

struct strand {
    struct buffer input;
    uint64_t offset; /* of `input` in the stream */
    struct map kinds, stack_ids, sequences; /* by the stream's ids; the first two hold indexes */
    struct intern stacks;
    /* The time from here to there has no Burst yet. Both are 0 until the second round. */
    uint64_t covered_ticks, sampled_ticks;
    uint64_t last_sample_ticks, sampled_thread;
    double sampled_ms;
};

static uint32_t kind_of(struct splice *splice, struct bytes metadata);

/* Returns the rundown's event with the payload of this one of the runtime, or 0. */
static uint32_t rundown_id_of(uint32_t id)
{
    enum { MODULE_LOAD = 152, MODULE_RUNDOWN = 154, IL_MAP = 190, IL_MAP_RUNDOWN = 150 };
    return id == METHOD_LOAD   ? METHOD_RUNDOWN
           : id == MODULE_LOAD ? MODULE_RUNDOWN
           : id == IL_MAP      ? IL_MAP_RUNDOWN
                               : 0;
}

static struct spliced_kind read_kind(struct splice *splice, struct bytes metadata)
{
    struct cursor c = cursor_over(metadata);
    struct buffer text = { 0 };
    utf8_add_utf16(&text, cursor_text16(&c));
    struct guid guid = provider_guid_of_name(buffer_text(&text));
    enum provider provider = provider_of_guid(&guid);
    uint32_t id = cursor_u32(&c);
    struct spliced_kind kind = { .role = ROLE_EVENT };

    if (provider == PROVIDER_SAMPLE_PROFILER) {
        kind.role = ROLE_SAMPLE;
    } else if (provider == PROVIDER_EVENTPIPE) {
        kind.role = ROLE_PROCESS;
    } else if (provider == PROVIDER_CLR_RUNDOWN) {
        kind = (struct spliced_kind){ ROLE_NAME, .is_method = id == METHOD_RUNDOWN };
    } else if (provider == PROVIDER_CLR && rundown_id_of(id)) {
        struct bytes rest = cursor_take(&c, cursor_left(&c));
        buffer_truncate(&text, 0);
        buffer_put_utf16(&text, "Microsoft-Windows-DotNETRuntimeRundown");
        buffer_put_number(&text, rundown_id_of(id), 4);
        buffer_add(&text, rest.data, rest.size);
        kind = (struct spliced_kind){ ROLE_LOAD, kind_of(splice, buffer_bytes(&text)), false };
    }
    buffer_free(&text);
    return kind;
}

static uint32_t kind_of(struct splice *splice, struct bytes metadata)
{
    uint32_t index = intern_find(&splice->metadata, metadata);
    if (index != NONE)
        return index;
    struct spliced_kind kind = read_kind(splice, metadata);
    ARRAY_PUSH(splice->kinds, kind);
    return intern_add(&splice->metadata, metadata);
}

static void put_name(struct buffer *rows, uint32_t kind, const struct row *row)
{
    buffer_put_varint(rows, kind);
    buffer_put_varint(rows, row->thread);
    buffer_put_varint(rows, row->payload.size);
    buffer_add(rows, row->payload.data, row->payload.size);
}

static void add_name(struct splice *splice, struct spliced_names *names, uint32_t kind,
                     const struct row *row)
{
    put_name(&names->rows, kind, row);
    if (!splice->kinds.items[kind].is_method)
        return;
    struct cursor c = cursor_over(row->payload);
    cursor_skip(&c, 16);
    struct code_range range = { .start = cursor_u64(&c), .until_ms = INFINITY };
    range.size = cursor_u32(&c);
    if (code_map_latest(&names->code, 0, range.start) == NONE)
        code_map_add(&names->code, range, 0);
    else
        names->has_reused_address |= names == &splice->names;
}

static void names_free(struct spliced_names *names)
{
    buffer_free(&names->rows);
    code_map_free(&names->code);
    *names = (struct spliced_names){ 0 };
}

static void add_event(struct splice *splice, uint32_t kind, struct row row, struct bytes stack)
{
    row.metadata_id = kind + 1;
    row.sequence = splice->events.previous.sequence + 1;
    row.capturing_thread = 0;
    row.stack_id = stack.size ? splice->stacks_before + 1 + intern_add(&splice->stacks, stack) : 0;
    row_add(&splice->events, &row);
    if (splice->events.rows.size >= FULL_SLICE)
        splice_close_slice(splice);
}

/* A number that falls is that of a new thread with the same id. */
static void count_lost(struct splice *splice, struct strand *strand, uint64_t thread,
                       uint32_t sequence, bool is_event)
{
    uint32_t gap = sequence - is_event - map_get_or_put(&strand->sequences, thread, 0);
    if (gap <= INT32_MAX)
        splice->lost += gap;
    if (sequence != NONE && (is_event || gap <= INT32_MAX))
        map_put(&strand->sequences, thread, sequence);
}

/* A burst lasts from the end of its first round to the start of its last, so alike for all threads.
 */
static void note_sample(const struct splice *splice, struct strand *strand, const struct row *row)
{
    uint64_t last = strand->last_sample_ticks;
    if (last && (double)(row->ticks - last) > BETWEEN_ROUNDS_MS * splice->ticks_per_ms) {
        strand->covered_ticks = strand->covered_ticks ? strand->covered_ticks : last;
        strand->sampled_ticks = row->ticks;
    }
    strand->last_sample_ticks = row->ticks;
    strand->sampled_thread = row->thread;
}

static void take_row(struct splice *splice, struct strand *strand, uint32_t index,
                     const struct row *row)
{
    const struct spliced_kind kind = splice->kinds.items[index];
    uint32_t stack = map_get(&strand->stack_ids, row->stack_id);

    count_lost(splice, strand, row->capturing_thread, row->sequence, true);
    if (kind.role == ROLE_PROCESS) {
        if (splice->process_row.size == 0)
            put_name(&splice->process_row, index, row);
        return;
    }
    if (kind.role == ROLE_NAME) {
        if (splice->has_fresh_names)
            add_name(splice, &splice->fresh_names, index, row);
        return;
    }
    if (kind.role == ROLE_LOAD) {
        add_name(splice, &splice->names, kind.as_name, row);
        if (splice->has_fresh_names)
            add_name(splice, &splice->fresh_names, kind.as_name, row);
    } else if (kind.role == ROLE_SAMPLE) {
        note_sample(splice, strand, row);
        splice->has_samples = true;
    }
    add_event(splice, index, *row,
              stack == NONE ? (struct bytes){ 0 } : intern_bytes(&strand->stacks, stack));
}

static bool take_rows(struct splice *splice, struct strand *strand, bool is_metadata,
                      struct bytes body)
{
    struct row_reader reader = row_reader_of(body, false);
    while (row_next(&reader)) {
        if (is_metadata) {
            struct cursor c = cursor_over(reader.row.payload);
            uint32_t id = cursor_u32(&c);
            map_put(&strand->kinds, id, kind_of(splice, cursor_take(&c, cursor_left(&c))));
            continue;
        }
        uint32_t kind = map_get(&strand->kinds, reader.row.metadata_id);
        if (kind == NONE)
            return false;
        take_row(splice, strand, kind, &reader.row);
    }
    return cursor_ok(&reader.cursor);
}

static void note_addresses(struct splice *splice, struct bytes stack)
{
    if (splice->met_addresses.count > MOST_ADDRESSES)
        map_free(&splice->met_addresses);
    splice->new_stacks++;
    for (struct cursor c = cursor_over(stack); cursor_left(&c) >= splice->pointer_size;) {
        uint64_t address = cursor_pointer(&c, splice->pointer_size);
        uint32_t stacks = map_get_or_put(&splice->met_addresses, address, 0);
        map_put(&splice->met_addresses, address, MIN(stacks + 1, INT32_MAX));
        if (stacks == 0)
            ARRAY_PUSH(splice->new_addresses, address);
    }
}

static bool take_stacks(struct splice *splice, struct strand *strand, struct bytes body)
{
    struct cursor c = cursor_over(body);
    uint32_t id = cursor_u32(&c);
    for (uint32_t count = cursor_u32(&c); count > 0 && cursor_ok(&c); count--) {
        struct bytes stack = cursor_take(&c, cursor_u32(&c));
        note_addresses(splice, stack);
        if (stack.size)
            map_put(&strand->stack_ids, id, intern_add(&strand->stacks, stack));
        id++;
    }
    return cursor_ok(&c);
}

/* It lists the threads that are alive, so those that have ended are forgotten here. */
static bool take_sequence_point(struct splice *splice, struct strand *strand, struct bytes body)
{
    struct cursor c = cursor_over(body);
    struct map alive = { 0 };
    cursor_skip(&c, 8);
    for (uint32_t count = cursor_u32(&c); count > 0 && cursor_ok(&c); count--) {
        uint64_t thread = cursor_u64(&c);
        count_lost(splice, strand, thread, cursor_u32(&c), false);
        map_put(&alive, thread, map_get(&strand->sequences, thread));
    }
    map_put(&alive, OWN_THREAD, map_get_or_put(&strand->sequences, OWN_THREAD, 0));
    map_free(&strand->sequences);
    strand->sequences = alive;
    map_free(&strand->stack_ids);
    intern_free(&strand->stacks);
    return cursor_ok(&c);
}

static bool take_header(struct splice *splice, struct bytes header, const struct block *block)
{
    if (splice->header.size > 0)
        return true;
    struct cursor c = cursor_over(header);
    cursor_skip(&c, block->body + CALENDAR_SIZE);
    splice->start_ticks = cursor_u64(&c);
    splice->ticks_per_ms = (double)(int64_t)cursor_u64(&c) / 1000;
    splice->pointer_size = cursor_u32(&c);
    if (splice->ticks_per_ms < 1 || (splice->pointer_size != 4 && splice->pointer_size != 8))
        return false;
    splice->calendar_at = block->body;
    splice->start_time = calendar_now();
    buffer_add(&splice->header, header.data, header.size);
    return true;
}

static void add_burst(struct splice *splice, struct strand *strand)
{
    static const struct own_field length = { OWN_U64, "Nanoseconds" };
    struct buffer metadata = { 0 }, payload = { 0 };
    double ms = (double)(strand->sampled_ticks - strand->covered_ticks) / splice->ticks_per_ms;
    metadata_add(&metadata, 0, OWN_BURST, "Burst", &length, 1);
    buffer_put_number(&payload, (uint64_t)fmin(ceil(ms * 1e6), 1e18), 8);
    add_event(splice, kind_of(splice, bytes_of(metadata.data + 4, metadata.size - 4)),
              (struct row){ .thread = strand->sampled_thread,
                            .ticks = strand->covered_ticks,
                            .payload = buffer_bytes(&payload) },
              (struct bytes){ 0 });
    strand->covered_ticks = strand->sampled_ticks;
    strand->sampled_ms += ms;
    buffer_free(&metadata);
    buffer_free(&payload);
}

static bool take_block(struct splice *splice, struct strand *strand, enum block_kind kind,
                       struct bytes body)
{
    switch (splice->header.size > 0 ? kind : BLOCK_UNKNOWN) {
    case BLOCK_EVENTS:
    case BLOCK_METADATA:
        return take_rows(splice, strand, kind == BLOCK_METADATA, body);
    case BLOCK_STACKS:
        return take_stacks(splice, strand, body);
    case BLOCK_SEQUENCE_POINT:
        return take_sequence_point(splice, strand, body);
    default:
        return kind == BLOCK_END;
    }
}

bool splice_take(struct splice *splice, struct strand *strand)
{
    struct bytes input = buffer_bytes(&strand->input), body;
    uint64_t offset = strand->offset;
    struct block block;
    enum head_state state = HEAD_SHORT;
    bool ok = true;
    while (ok && (state = nettrace_next_block(input, offset, MAX(strand->offset, OBJECTS_AT),
                                              &block, &body)) == HEAD_GOOD) {
        ok = block.kind == BLOCK_TRACE
                 ? offset == 0 && take_header(splice, bytes_of(input.data, block.end), &block)
                 : take_block(splice, strand, block.kind, body);
        strand->offset = block.end;
    }
    size_t taken = strand->offset - offset;
    if (taken > 0) {
        memmove(strand->input.data, strand->input.data + taken, input.size - taken);
        buffer_truncate(&strand->input, input.size - taken);
    }
    if (strand->sampled_ticks > strand->covered_ticks)
        add_burst(splice, strand);
    return ok && state != HEAD_BAD;
}

void splice_begin_rundown(struct splice *splice)
{
    splice->has_fresh_names = true;
    splice->new_addresses.count = 0;
    splice->new_stacks = 0;
}

void splice_end_rundown(struct splice *splice, bool is_whole)
{
    if (is_whole) {
        names_free(&splice->names);
        splice->names = splice->fresh_names;
        splice->names.rundown_size = splice->names.rows.size;
        splice->fresh_names = (struct spliced_names){ 0 };
    }
    names_free(&splice->fresh_names);
    splice->has_fresh_names = false;
}

/*
 * Returns how often the stacks have held new code without a name. Some code never gets one, so an
 * address is new only until the next rundown.
 */
static uint64_t count_unnamed(struct splice *splice)
{
    uint64_t *addresses = splice->new_addresses.items, count = 0;
    size_t kept = 0;
    for (size_t i = 0; i < splice->new_addresses.count; i++) {
        double until_ms = 0;
        if (code_map_find(&splice->names.code, 0, addresses[i], 0, &until_ms) != NONE)
            continue;
        count += map_get_or_put(&splice->met_addresses, addresses[i], 1);
        addresses[kept++] = addresses[i];
    }
    splice->new_addresses.count = kept;
    return count;
}

bool splice_needs_rundown(struct splice *splice)
{
    return splice->names.rundown_size == 0 || splice->names.has_reused_address ||
           100 * count_unnamed(splice) > splice->new_stacks;
}

bool splice_wants_rundown(struct splice *splice)
{
    const struct spliced_names *names = &splice->names;
    return splice_needs_rundown(splice) || splice->new_addresses.count > 0 ||
           names->rows.size > 2 * names->rundown_size + SPARE_NAMES;
}

size_t splice_size_of_names(const struct splice *splice)
{
    return splice->names.rows.size;
}

struct strand *strand_new(void)
{
    return allocate(1, sizeof(struct strand));
}

struct buffer *strand_input(struct strand *strand)
{
    return &strand->input;
}

double strand_sampled_ms(const struct strand *strand)
{
    return strand->sampled_ms;
}

void strand_free(struct strand *strand)
{
    if (!strand)
        return;
    buffer_free(&strand->input);
    map_free(&strand->kinds);
    map_free(&strand->stack_ids);
    map_free(&strand->sequences);
    intern_free(&strand->stacks);
    free(strand);
}

struct splice *splice_new(void)
{
    return allocate(1, sizeof(struct splice));
}

void splice_free(struct splice *splice)
{
    splice_trim(splice, 0, 0);
    ARRAY_FREE(splice->slices);
    ARRAY_FREE(splice->kinds);
    ARRAY_FREE(splice->new_addresses);
    map_free(&splice->met_addresses);
    names_free(&splice->names);
    names_free(&splice->fresh_names);
    intern_free(&splice->metadata);
    buffer_free(&splice->process_row);
    buffer_free(&splice->header);
    free(splice);
}
