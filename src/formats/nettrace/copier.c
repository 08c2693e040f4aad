#include "formats/nettrace/copier.h"

#include "formats/put.h"

/* A runtime counts its metadata from 1, and has no thread with this id. */
enum { OWN_METADATA = 1 << 20, RUNDOWN_METADATA = 1 << 21 };
/* TraceEvent would charge a thread's time to any event that is logged on that thread. */
#define NO_THREAD UINT32_MAX

enum { FULL_BLOCK = 64 * 1024 };

static void declare(struct copier *copier, enum own_event id, const char *name,
                    const struct own_field *fields, size_t count)
{
    struct buffer payload = { 0 };
    metadata_add(&payload, OWN_METADATA + id, id, name, fields, count);
    struct row_writer writer = { 0 };
    row_add(&writer,
            &(struct row){ .ticks = copier->last_ticks, .payload = buffer_bytes(&payload) });
    rows_flush(&writer, BLOCK_METADATA, &copier->output);
    buffer_free(&payload);
}

static void add_own_row(struct copier *copier, struct row_writer *writer, struct row row)
{
    row.capturing_thread = OWN_THREAD;
    row.sequence = ++copier->sequence;
    row.ticks = copier->last_ticks = MAX(copier->last_ticks, row.ticks);
    row_add(writer, &row);
    if (writer->rows.size >= FULL_BLOCK)
        rows_flush(writer, BLOCK_EVENTS, &copier->output);
}

/*
 * No event may be later than the next sequence point. A reading therefore goes just before the
 * first block that holds something later than it.
 */
static void add_readings(struct copier *copier, uint64_t until_ticks)
{
    static const struct own_field fields[] = { { OWN_U64, "ThreadId" },
                                               { OWN_U64, "CpuNanoseconds" },
                                               { OWN_U64, "ReadyNanoseconds" },
                                               { OWN_U64, "IntervalNanoseconds" },
                                               { OWN_STRING, "Name" } };
    struct thread_reading *readings = copier->readings.items;
    struct row_writer writer = { 0 };
    struct buffer payload = { 0 };
    size_t done = 0;
    for (; done < copier->readings.count; done++) {
        uint64_t ticks = (uint64_t)(readings[done].time_ms * 1e6) + (uint64_t)copier->clock_shift;
        if (ticks > until_ticks)
            break;
        if (copier->sequence == 0)
            declare(copier, OWN_THREAD_CPU, "ThreadCpu", fields, COUNT_OF(fields));
        buffer_truncate(&payload, 0);
        buffer_put_number(&payload, (uint64_t)readings[done].tid, 8);
        buffer_put_number(&payload, readings[done].cpu_ns, 8);
        buffer_put_number(&payload, readings[done].ready_ns, 8);
        buffer_put_number(&payload, (uint64_t)(readings[done].interval_ms * 1e6), 8);
        buffer_put_utf16(&payload, readings[done].name);
        add_own_row(copier, &writer,
                    (struct row){ .metadata_id = OWN_METADATA + OWN_THREAD_CPU,
                                  .thread = NO_THREAD,
                                  .ticks = ticks,
                                  .payload = buffer_bytes(&payload) });
    }
    rows_flush(&writer, BLOCK_EVENTS, &copier->output);
    buffer_free(&payload);
    copier->readings.count -= done;
    if (done)
        memmove(readings, readings + done, copier->readings.count * sizeof *readings);
}

/* The runtime's clock is ours, in nanoseconds, unless a container has been given a time of its own.
 */
static void take_header(struct copier *copier, struct bytes trace_block, double now_ms)
{
    const int64_t minute = INT64_C(60) * 1000 * 1000 * 1000;
    struct cursor c = cursor_over(trace_block);
    cursor_skip(&c, 16);
    copier->last_ticks = cursor_u64(&c);
    cursor_skip(&c, 12);
    copier->pid = cursor_u32(&c);
    int64_t shift = (int64_t)(copier->last_ticks - (uint64_t)(now_ms * 1e6));
    copier->clock_shift = shift > 0 || shift < -minute ? shift : 0;
}

static void copy_block(struct copier *copier, enum block_kind kind, struct bytes body)
{
    if (kind == BLOCK_EVENTS || kind == BLOCK_SEQUENCE_POINT) {
        struct cursor c = cursor_over(body);
        cursor_skip(&c, kind == BLOCK_EVENTS ? 12 : 0);
        uint64_t latest = cursor_u64(&c);
        add_readings(copier, latest);
        copier->last_ticks = MAX(copier->last_ticks, latest);
    }
    block_add(&copier->output, kind, body);
}

bool copier_advance(struct copier *copier, double now_ms)
{
    struct bytes stream = buffer_bytes(&copier->arrived), body;
    uint64_t offset = copier->arrived_offset, at = MAX(offset, OBJECTS_AT);
    struct block block;
    enum head_state state = HEAD_SHORT;
    while (!copier->has_ended &&
           (state = nettrace_next_block(stream, offset, at, &block, &body)) == HEAD_GOOD) {
        if (block.kind == BLOCK_UNKNOWN || (block.kind == BLOCK_TRACE) == copier->has_header)
            return false;
        if (block.kind == BLOCK_TRACE) {
            take_header(copier, body, now_ms);
            buffer_add(&copier->output.bytes, stream.data, block.end);
            copier->has_header = true;
        } else if (block.kind == BLOCK_END) {
            copier->has_ended = true;
        } else {
            copy_block(copier, block.kind, body);
        }
        at = copier->arrived_offset = block.end;
    }
    size_t taken = copier->arrived_offset - offset;
    if (taken) {
        memmove(copier->arrived.data, copier->arrived.data + taken, stream.size - taken);
        buffer_truncate(&copier->arrived, stream.size - taken);
    }
    return state != HEAD_BAD;
}

/* The other session numbered its metadata from 1 as well. Its events get the time of our last. */
static void add_renumbered(struct copier *copier, enum block_kind kind, struct bytes body)
{
    struct row_writer writer = { 0 };
    struct buffer payload = { 0 };
    for (struct row_reader reader = row_reader_of(body, false); row_next(&reader);) {
        struct row row = { .thread = reader.row.thread, .payload = reader.row.payload };
        if (kind == BLOCK_EVENTS) {
            row.metadata_id = RUNDOWN_METADATA + reader.row.metadata_id;
            add_own_row(copier, &writer, row);
        } else if (row.payload.size > 4) {
            struct cursor c = cursor_over(row.payload);
            buffer_truncate(&payload, 0);
            buffer_put_number(&payload, RUNDOWN_METADATA + cursor_u32(&c), 4);
            buffer_add(&payload, row.payload.data + 4, row.payload.size - 4);
            row_add(&writer, &(struct row){ .ticks = copier->last_ticks,
                                            .payload = buffer_bytes(&payload) });
        }
    }
    rows_flush(&writer, kind, &copier->output);
    buffer_free(&payload);
}

void copier_add_rundown(struct copier *copier, const struct file *rundown)
{
    uint8_t *data = allocate(file_size(rundown), 1);
    struct bytes stream = bytes_of(data, file_read_at(rundown, 0, data, file_size(rundown))), body;
    struct block block;
    add_readings(copier, UINT64_MAX);
    for (uint64_t at = OBJECTS_AT; nettrace_next_block(stream, 0, at, &block, &body) == HEAD_GOOD;
         at = block.end)
        if (block.kind == BLOCK_EVENTS || block.kind == BLOCK_METADATA)
            add_renumbered(copier, block.kind, body);
    free(data);
}

/* Adds the one event of its kind, whose fields are all text. */
static void add_texts(struct copier *copier, enum own_event id, const char *name,
                      const struct own_field *fields, const char *const *texts, size_t count)
{
    struct row_writer writer = { 0 };
    struct buffer payload = { 0 };
    add_readings(copier, UINT64_MAX);
    declare(copier, id, name, fields, count);
    for (size_t i = 0; i < count; i++)
        buffer_put_utf16(&payload, texts[i]);
    add_own_row(copier, &writer,
                (struct row){ .metadata_id = OWN_METADATA + id,
                              .thread = copier->pid,
                              .payload = buffer_bytes(&payload) });
    rows_flush(&writer, BLOCK_EVENTS, &copier->output);
    buffer_free(&payload);
}

void copier_add_fatal(struct copier *copier, const char *type, const char *message,
                      const char *method)
{
    static const struct own_field fields[] = { { OWN_STRING, "Type" },
                                               { OWN_STRING, "Message" },
                                               { OWN_STRING, "Method" } };
    add_texts(copier, OWN_FATAL_EXCEPTION, "FatalException", fields,
              (const char *[]){ type, message, method }, COUNT_OF(fields));
}

void copier_finish(struct copier *copier, const char *cause)
{
    if (!copier->has_header)
        return;
    add_readings(copier, UINT64_MAX);
    if (!copier->has_ended)
        add_texts(copier, OWN_CUT, "Cut", &(struct own_field){ OWN_STRING, "Cause" }, &cause, 1);
    buffer_add_char(&copier->output.bytes, TAG_END_OF_STREAM);
}

void copier_free(struct copier *copier)
{
    buffer_free(&copier->arrived);
    buffer_free(&copier->output.bytes);
    ARRAY_FREE(copier->readings);
}
