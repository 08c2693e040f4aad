/* Closes and drops the slices of a splice, and writes some of them as a nettrace. */
#include "formats/nettrace/slices.h"

#include "formats/put.h"
#include "os/clock.h"

#include <math.h>

void splice_close_slice(struct splice *splice)
{
    if (splice->events.rows.size == 0)
        return;
    struct slice slice = { .first_ticks = splice->events.first_ticks,
                           .last_ticks = splice->events.last_ticks,
                           .lost = splice->lost,
                           .has_samples = splice->has_samples };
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
    splice->has_samples = false;
    buffer_free(&stacks);
    buffer_free(&out.bytes);
    intern_free(&splice->stacks);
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

/* Returns the first of the slices from `first` on that fit, or else the last that has samples. */
static size_t first_slice_within(const struct splice *splice, size_t first, size_t most_bytes)
{
    const struct slice *slices = splice->slices.items;
    size_t fitting = splice->slices.count, sampled = fitting;
    for (size_t size = 0; fitting > first && size < most_bytes;)
        size += slices[--fitting].blocks.size;
    while (sampled > first && !slices[sampled - 1].has_samples)
        sampled--;
    return sampled > first ? MIN(fitting, sampled - 1) : fitting;
}

void splice_trim(struct splice *splice, double most_ms, size_t most_bytes)
{
    splice_close_slice(splice);
    struct slice *slices = splice->slices.items;
    size_t dropped = 0, first = first_slice_of(splice, most_ms);
    for (; dropped < first || splice->size > most_bytes; dropped++) {
        splice->size -= slices[dropped].blocks.size;
        buffer_free(&slices[dropped].blocks);
    }
    if (dropped == 0)
        return;
    splice->has_dropped = true;
    splice->is_full = dropped > first;
    splice->slices.count -= dropped;
    memmove(slices, slices + dropped, splice->slices.count * sizeof *slices);
}

/*
 * TraceEvent takes the rows of a block for those of one capturing thread, in time order and
 * numbered without gaps. So all rows are sorted, and given to thread 0.
 */
struct writing {
    ARRAY(struct row) waiting;
    uint32_t opened, sequence; /* how many rows have been read, and written */
    struct row_writer rows;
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
    struct tm date = { 0 };
    calendar_date(splice->start_time.tv_sec + ms / 1000, &date);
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

static void write_row(struct writing *writing, struct row row)
{
    row.sequence = ++writing->sequence;
    row_add(&writing->rows, &row);
    if (writing->rows.rows.size >= FULL_SLICE)
        rows_flush(&writing->rows, BLOCK_EVENTS, &writing->out);
    drain(writing, FULL_SLICE);
}

/* Writes the slice's stacks, and makes its rows wait. Until they are written, they are numbered. */
static void open_slice(const struct slice *slice, struct writing *writing)
{
    struct block block;
    struct bytes body;
    for (uint64_t at = 0;
         nettrace_next_block(buffer_bytes(&slice->blocks), 0, at, &block, &body) == HEAD_GOOD;
         at = block.end) {
        if (block.kind == BLOCK_STACKS) {
            block_add(&writing->out, block.kind, body);
            continue;
        }
        for (struct row_reader reader = row_reader_of(body, false); row_next(&reader);) {
            ARRAY_PUSH(writing->waiting, reader.row);
            ARRAY_LAST(writing->waiting).sequence = writing->opened++;
        }
    }
}

static int compare_rows(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    return a->ticks != b->ticks ? COMPARE(a->ticks, b->ticks) : COMPARE(a->sequence, b->sequence);
}

/* The streams arrive with different delays, so a row waits until no later slice has an earlier one.
 */
static void write_slices(const struct slice *slices, size_t count, struct writing *writing)
{
    uint64_t *earliest_after = allocate(count, sizeof *earliest_after), earliest = UINT64_MAX;
    for (size_t i = count; i-- > 0;) {
        earliest_after[i] = earliest;
        earliest = MIN(earliest, slices[i].first_ticks);
    }
    for (size_t i = 0; i < count; i++) {
        open_slice(&slices[i], writing);
        if (i > 0 && earliest_after[i] == earliest_after[i - 1])
            continue;
        ARRAY_SORT(writing->waiting, compare_rows);
        struct row *rows = writing->waiting.items;
        size_t done = 0;
        while (done < writing->waiting.count && rows[done].ticks <= earliest_after[i])
            write_row(writing, rows[done++]);
        writing->waiting.count -= done;
        if (done > 0)
            memmove(rows, rows + done, writing->waiting.count * sizeof *rows);
    }
    ARRAY_FREE(writing->waiting);
    free(earliest_after);
}

static void write_names(const struct buffer *rows, uint64_t ticks, struct writing *writing)
{
    for (struct cursor c = cursor_over(buffer_bytes(rows)); cursor_left(&c);) {
        struct row row = { .metadata_id = (uint32_t)cursor_varint(&c) + 1, .ticks = ticks };
        row.thread = cursor_varint(&c);
        row.payload = cursor_take(&c, cursor_varint(&c));
        write_row(writing, row);
    }
}

/* A sequence point that is ahead of the last row tells how many events were lost. */
static void write_end(uint64_t ticks, uint64_t lost, struct writing *writing)
{
    struct buffer body = { 0 };
    buffer_put_number(&body, ticks, 8);
    buffer_put_number(&body, 1, 4);
    buffer_put_number(&body, 0, 8);
    buffer_put_number(&body, writing->sequence + MIN(lost, INT32_MAX / 2), 4);
    rows_flush(&writing->rows, BLOCK_EVENTS, &writing->out);
    block_add(&writing->out, BLOCK_SEQUENCE_POINT, buffer_bytes(&body));
    buffer_add_char(&writing->out.bytes, TAG_END_OF_STREAM);
    buffer_free(&body);
    drain(writing, 0);
}

bool splice_write(struct splice *splice, double ms, size_t most_bytes, struct file *file,
                  struct splice_extent *extent, struct error *error)
{
    if (splice->header.size == 0)
        return FAIL(error, ERROR_INPUT, "no event has arrived");
    splice_close_slice(splice);
    size_t in_time = first_slice_of(splice, ms);
    size_t first = first_slice_within(splice, in_time, most_bytes);
    uint64_t start = UINT64_MAX, end = splice->start_ticks, lost = 0;
    for (size_t i = first; i < splice->slices.count; i++) {
        start = MIN(start, splice->slices.items[i].first_ticks);
        end = MAX(end, splice->slices.items[i].last_ticks);
        lost += splice->slices.items[i].lost;
    }
    start = MAX(MIN(start, end), splice->start_ticks);
    *extent = (struct splice_extent){ (double)(end - start) / splice->ticks_per_ms,
                                      first == 0 && !splice->has_dropped,
                                      first > in_time || (first == 0 && splice->is_full) };

    struct writing writing = { .file = file, .error = error };
    write_header(splice, start, &writing.out.bytes);
    write_metadata(splice, start, &writing.out);
    if (first < splice->slices.count)
        write_slices(splice->slices.items + first, splice->slices.count - first, &writing);
    write_names(&splice->process_row, end, &writing);
    write_names(&splice->names.rows, end, &writing);
    write_end(end, lost, &writing);
    buffer_free(&writing.out.bytes);
    return !writing.has_failed;
}
