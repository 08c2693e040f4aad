#include "formats/nettrace/splice.h"

#include "base/text.h"
#include "events/providers.h"
#include "formats/nettrace/write.h"
#include "formats/put.h"
#include "symbols/code_map.h"

#include <math.h>
#include <time.h>

enum { FULL_BLOCK = 256 * 1024, MOST_ADDRESSES = 256 * 1024, SPARE_NAMES = 1 << 20 };
/* Readers expect the events of each capturing thread in time order, so ours have their own. */
enum { THREAD_OF_BURSTS = OWN_THREAD - 3, THREAD_OF_NAMES, THREAD_OF_LOSSES };
enum { METHOD_LOAD = 143, METHOD_RUNDOWN = 144, CALENDAR_SIZE = 16 };

/* The sampler sleeps this long after a round. */
#define ROUND_MS 1.0

/* One piece of metadata. Its id in what is written is its index plus 1. */
struct spliced_kind {
    enum { ROLE_EVENT, ROLE_SAMPLE, ROLE_NAME, ROLE_LOAD, ROLE_PROCESS } role;
    uint32_t as_name; /* for a load: the kind that a rundown tells the same with */
    bool is_method;
};

struct names {
    struct buffer rows; /* each has its kind, its thread, its size and its payload */
    struct code_map code;
    size_t rundown_size;
    bool has_reused_address;
};

struct slice {
    struct buffer blocks;
    uint64_t first_ticks, last_ticks, lost;
};

struct splice {
    struct buffer header;
    size_t calendar_at; /* in the header, where the start's date is followed by its ticks */
    uint64_t start_ticks;
    struct timespec start_time;
    double ticks_per_ms;
    unsigned pointer_size;

    struct intern metadata; /* without their ids */
    ARRAY(struct spliced_kind) kinds;
    struct names names, fresh_names;
    bool has_fresh_names;
    struct buffer process_row; /* as in `names`; a runtime repeats it with every session */
    struct map met_addresses;
    ARRAY(uint64_t) new_addresses;

    ARRAY(struct slice) slices;
    size_t size; /* of their blocks */
    bool has_dropped;

    /* These make up the slice that is being filled. */
    struct row_writer events;
    struct intern stacks;
    uint32_t stacks_before;
    struct map sequences; /* by capturing thread; a reader accepts that they start again at 1 */
    uint64_t lost;
};

struct strand {
    struct buffer input;
    uint64_t offset; /* of `input` in the stream */
    struct map kinds, stack_ids, sequences; /* by the stream's ids; the first two hold indexes */
    struct intern stacks;
    /* The samples from here to there have no Burst yet. Both are 0 before the first. */
    uint64_t covered_ticks, sampled_ticks;
    uint64_t sampler_thread;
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

static void add_name(struct splice *splice, struct names *names, uint32_t kind,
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

static void names_free(struct names *names)
{
    buffer_free(&names->rows);
    code_map_free(&names->code);
    *names = (struct names){ 0 };
}

static void close_slice(struct splice *splice)
{
    if (splice->events.rows.size == 0)
        return;
    struct slice slice = { .first_ticks = splice->events.first_ticks,
                           .last_ticks = splice->events.last_ticks,
                           .lost = splice->lost };
    struct nettrace_output out = { 0 };
    struct buffer stacks = { 0 };
    uint32_t count = intern_count(&splice->stacks);
    buffer_put_number(&stacks, splice->stacks_before + 1, 4);
    buffer_put_number(&stacks, count, 4);
    for (uint32_t i = 0; i < count; i++) {
        struct bytes stack = intern_bytes(&splice->stacks, i);
        buffer_put_number(&stacks, stack.size, 4);
        buffer_add(&stacks, stack.data, stack.size);
    }
    if (count > 0)
        block_add(&out, BLOCK_STACKS, buffer_bytes(&stacks));
    rows_flush(&splice->events, BLOCK_EVENTS, &out);
    /* A copy has no spare room. */
    slice.blocks.size = out.bytes.size;
    slice.blocks.data = memcpy(allocate(out.bytes.size, 1), out.bytes.data, out.bytes.size);
    ARRAY_PUSH(splice->slices, slice);
    splice->size += slice.blocks.size;

    splice->stacks_before += count;
    splice->lost = 0;
    buffer_free(&stacks);
    buffer_free(&out.bytes);
    intern_free(&splice->stacks);
    map_free(&splice->sequences);
}

static void add_event(struct splice *splice, uint32_t kind, struct row row, struct bytes stack)
{
    row.metadata_id = kind + 1;
    row.sequence = map_get_or_put(&splice->sequences, row.capturing_thread, 0) + 1;
    map_put(&splice->sequences, row.capturing_thread, row.sequence);
    row.stack_id = stack.size ? splice->stacks_before + 1 + intern_add(&splice->stacks, stack) : 0;
    row_add(&splice->events, &row);
    if (splice->events.rows.size >= FULL_BLOCK)
        close_slice(splice);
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
        strand->sampler_thread = row->capturing_thread;
        strand->covered_ticks = strand->covered_ticks ? strand->covered_ticks : row->ticks;
        strand->sampled_ticks =
            MAX(strand->sampled_ticks, row->ticks + (uint64_t)(ROUND_MS * splice->ticks_per_ms));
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
    for (struct cursor c = cursor_over(stack); cursor_left(&c) >= splice->pointer_size;) {
        uint64_t address = cursor_pointer(&c, splice->pointer_size);
        if (map_get(&splice->met_addresses, address) != NONE)
            continue;
        map_put(&splice->met_addresses, address, 1);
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
    timespec_get(&splice->start_time, TIME_UTC);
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
              (struct row){ .thread = strand->sampler_thread,
                            .capturing_thread = THREAD_OF_BURSTS,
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
}

void splice_end_rundown(struct splice *splice, bool is_whole)
{
    if (is_whole) {
        names_free(&splice->names);
        splice->names = splice->fresh_names;
        splice->names.rundown_size = splice->names.rows.size;
        splice->fresh_names = (struct names){ 0 };
    }
    names_free(&splice->fresh_names);
    splice->has_fresh_names = false;
}

/* Some code never gets a name, so an address counts only the first time that it is met. */
bool splice_wants_rundown(struct splice *splice)
{
    struct names *names = &splice->names;
    double until_ms = 0;
    while (splice->new_addresses.count > 0 &&
           code_map_find(&names->code, 0, ARRAY_LAST(splice->new_addresses), 0, &until_ms) != NONE)
        splice->new_addresses.count--;
    return splice->new_addresses.count > 0 || names->has_reused_address ||
           names->rundown_size == 0 || names->rows.size > 2 * names->rundown_size + SPARE_NAMES;
}

size_t splice_size_of_names(const struct splice *splice)
{
    return splice->names.rows.size;
}

/* Returns the first of the slices that make up the last `ms`. */
static size_t first_slice_of(const struct splice *splice, double ms)
{
    const struct slice *slices = splice->slices.items;
    uint64_t end = 0;
    size_t first = 0;
    for (size_t i = 0; i < splice->slices.count; i++)
        end = MAX(end, slices[i].last_ticks);
    while (first < splice->slices.count &&
           (double)(end - slices[first].last_ticks) > ms * splice->ticks_per_ms)
        first++;
    return first;
}

void splice_trim(struct splice *splice, double most_ms, size_t most_bytes)
{
    close_slice(splice);
    struct slice *slices = splice->slices.items;
    size_t dropped = 0, first = first_slice_of(splice, most_ms);
    for (; dropped < first || splice->size > most_bytes; dropped++) {
        splice->size -= slices[dropped].blocks.size;
        buffer_free(&slices[dropped].blocks);
    }
    if (dropped == 0)
        return;
    splice->has_dropped = true;
    splice->slices.count -= dropped;
    memmove(slices, slices + dropped, splice->slices.count * sizeof *slices);
}

struct writing {
    struct nettrace_output out;
    struct file *file;
    struct error *error;
    bool has_failed;
};

static void drain(struct writing *writing, size_t least)
{
    struct buffer *bytes = &writing->out.bytes;
    if (bytes->size < least)
        return;
    writing->has_failed =
        writing->has_failed || !file_append(writing->file, buffer_bytes(bytes), writing->error);
    writing->out.offset += bytes->size;
    buffer_truncate(bytes, 0);
}

/* The trace starts with its first slice, so the header gets that time. */
static void write_header(const struct splice *splice, uint64_t ticks, struct buffer *out)
{
    int64_t ms = splice->start_time.tv_nsec / 1000000 +
                 (int64_t)fmin((double)(ticks - splice->start_ticks) / splice->ticks_per_ms, 1e12);
    time_t seconds = splice->start_time.tv_sec + (time_t)(ms / 1000);
    struct tm date = { 0 };
    gmtime_r(&seconds, &date);
    const int calendar[] = { date.tm_year + 1900, date.tm_mon + 1, date.tm_wday, date.tm_mday,
                             date.tm_hour,        date.tm_min,     date.tm_sec,  (int)(ms % 1000) };

    buffer_add(out, splice->header.data, splice->calendar_at);
    for (size_t i = 0; i < COUNT_OF(calendar); i++)
        buffer_put_number(out, (uint64_t)calendar[i], 2);
    buffer_put_number(out, ticks, 8);
    buffer_add(out, splice->header.data + out->size, splice->header.size - out->size);
}

static void write_metadata(const struct splice *splice, uint64_t ticks, struct nettrace_output *out)
{
    struct row_writer writer = { 0 };
    struct buffer payload = { 0 };
    for (uint32_t i = 0; i < intern_count(&splice->metadata); i++) {
        struct bytes metadata = intern_bytes(&splice->metadata, i);
        buffer_truncate(&payload, 0);
        buffer_put_number(&payload, i + 1, 4);
        buffer_add(&payload, metadata.data, metadata.size);
        row_add(&writer, &(struct row){ .ticks = ticks, .payload = buffer_bytes(&payload) });
    }
    rows_flush(&writer, BLOCK_METADATA, out);
    buffer_free(&payload);
}

/* A block is padded by its place in the file, so it is framed anew. */
static void write_slice(const struct slice *slice, struct writing *writing)
{
    struct block block;
    struct bytes body;
    for (uint64_t at = 0;
         nettrace_next_block(buffer_bytes(&slice->blocks), 0, at, &block, &body) == HEAD_GOOD;
         at = block.end)
        block_add(&writing->out, block.kind, body);
    drain(writing, FULL_BLOCK);
}

static void write_names(const struct buffer *rows, struct row *row, struct writing *writing)
{
    struct row_writer writer = { 0 };
    for (struct cursor c = cursor_over(buffer_bytes(rows)); cursor_left(&c);) {
        row->metadata_id = (uint32_t)cursor_varint(&c) + 1;
        row->thread = cursor_varint(&c);
        row->payload = cursor_take(&c, cursor_varint(&c));
        row->sequence++;
        row_add(&writer, row);
        if (writer.rows.size >= FULL_BLOCK || !cursor_left(&c))
            rows_flush(&writer, BLOCK_EVENTS, &writing->out);
        drain(writing, FULL_BLOCK);
    }
}

/* A sequence point tells of the lost events as those of one thread. */
static void write_end(uint64_t ticks, uint64_t lost, struct nettrace_output *out)
{
    struct buffer body = { 0 };
    buffer_put_number(&body, ticks, 8);
    buffer_put_number(&body, 1, 4);
    buffer_put_number(&body, THREAD_OF_LOSSES, 8);
    buffer_put_number(&body, MIN(lost, INT32_MAX), 4);
    block_add(out, BLOCK_SEQUENCE_POINT, buffer_bytes(&body));
    buffer_add_char(&out->bytes, TAG_END_OF_STREAM);
    buffer_free(&body);
}

bool splice_write(struct splice *splice, double ms, struct file *file, struct splice_extent *extent,
                  struct error *error)
{
    if (splice->header.size == 0)
        return FAIL(error, ERROR_INPUT, "no event has arrived");
    close_slice(splice);
    size_t first = first_slice_of(splice, ms);
    uint64_t start = UINT64_MAX, end = splice->start_ticks, lost = 0;
    for (size_t i = first; i < splice->slices.count; i++) {
        start = MIN(start, splice->slices.items[i].first_ticks);
        end = MAX(end, splice->slices.items[i].last_ticks);
        lost += splice->slices.items[i].lost;
    }
    start = MAX(MIN(start, end), splice->start_ticks);
    *extent = (struct splice_extent){ (double)(end - start) / splice->ticks_per_ms,
                                      first == 0 && !splice->has_dropped };

    struct writing writing = { .file = file, .error = error };
    struct row name = { .capturing_thread = THREAD_OF_NAMES, .ticks = end };
    write_header(splice, start, &writing.out.bytes);
    write_metadata(splice, start, &writing.out);
    for (size_t i = first; i < splice->slices.count; i++)
        write_slice(&splice->slices.items[i], &writing);
    write_names(&splice->process_row, &name, &writing);
    write_names(&splice->names.rows, &name, &writing);
    write_end(end, lost, &writing.out);
    drain(&writing, 0);
    buffer_free(&writing.out.bytes);
    return !writing.has_failed;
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
