#include "tests/support/nettrace_builder.h"

#include "base/intern.h"

#include <assert.h>
#include <math.h>

enum { TRACE = 1, EVENTS, METADATA, SEQUENCE_POINT, STACKS, THREADS, LABELS = 8 };

static const uint64_t START_TICKS = UINT64_C(7000000000000), TICKS_PER_MS = 1000000;

struct row_header {
    uint32_t metadata_id, sequence, cpu, stack_id, label_id;
    uint64_t thread, ticks;
    struct guid activities[2];
    size_t size;
};

struct row_block {
    struct buffer rows;
    struct row_header previous;
    uint64_t first_ticks, last_ticks;
};

struct built_thread {
    uint64_t id; /* as rows give it */
    uint32_t sequence;
};

struct nettrace_builder {
    struct nettrace_options options;
    struct buffer file, scratch;
    uint64_t flushed;

    struct row_block events, metadata;
    struct buffer new_stacks, new_threads, new_labels;
    struct intern kinds, stacks, thread_keys;
    ARRAY(struct built_thread) threads;
    uint32_t stacks_written, label_count, labels_written;

    struct row_header next;
    uint64_t pid, tid;
};

static uint64_t start_ticks(const struct nettrace_builder *trace)
{
    return START_TICKS + (uint64_t)llround(trace->options.start_ms * (double)TICKS_PER_MS);
}

static bool is_6(const struct nettrace_builder *trace)
{
    return trace->options.version == 6;
}

static void begin_object(struct nettrace_builder *trace, const char *name, unsigned version)
{
    put_payload(&trace->file,
                PAYLOAD(U8(5), U8(5), U8(1), U32(version), U32(version), U32(strlen(name)),
                        RAW(name, strlen(name)), U8(6)),
                0);
}

static void write_block(struct nettrace_builder *trace, const char *name, uint8_t kind,
                        struct payload payload)
{
    struct buffer body = { 0 };
    put_payload(&body, payload, trace->options.pointer_size);
    if (is_6(trace)) {
        put_number(&trace->file, (uint64_t)kind << 24 | body.size, 4);
    } else {
        begin_object(trace, name, 2);
        put_number(&trace->file, body.size, 4);
        put_number(&trace->file, 0, -(trace->flushed + trace->file.size) & 3);
    }
    buffer_add(&trace->file, body.data, body.size);
    if (!is_6(trace))
        put_number(&trace->file, 6, 1);
    buffer_free(&body);
}

static void write_rows(struct nettrace_builder *trace, const char *name, uint8_t kind,
                       struct row_block *block)
{
    if (block->rows.size && is_6(trace) && kind == METADATA)
        write_block(trace, name, kind, PAYLOAD(U16(0), RAW(block->rows.data, block->rows.size)));
    else if (block->rows.size)
        write_block(trace, name, kind,
                    PAYLOAD(U16(20), U16(!trace->options.uncompressed_rows),
                            U64(block->first_ticks), U64(block->last_ticks),
                            RAW(block->rows.data, block->rows.size)));
    buffer_truncate(&block->rows, 0);
    block->previous = (struct row_header){ 0 };
}

/* Stacks and label lists: those after the `written` first ones, of `total`. */
static void write_numbered(struct nettrace_builder *trace, uint8_t kind, struct buffer *items,
                           uint32_t *written, uint32_t total)
{
    if (total > *written)
        write_block(
            trace, "StackBlock", kind,
            PAYLOAD(U32(*written + 1), U32(total - *written), RAW(items->data, items->size)));
    *written = total;
    buffer_truncate(items, 0);
}

void nettrace_flush(struct nettrace_builder *trace)
{
    write_rows(trace, "MetadataBlock", METADATA, &trace->metadata);
    if (trace->new_threads.size)
        write_block(trace, "", THREADS,
                    PAYLOAD(RAW(trace->new_threads.data, trace->new_threads.size)));
    buffer_truncate(&trace->new_threads, 0);
    write_numbered(trace, STACKS, &trace->new_stacks, &trace->stacks_written,
                   intern_count(&trace->stacks));
    write_numbered(trace, LABELS, &trace->new_labels, &trace->labels_written, trace->label_count);
    write_rows(trace, "EventBlock", EVENTS, &trace->events);
    if (trace->options.out) {
        trace->flushed +=
            fwrite(buffer_text(&trace->file), 1, trace->file.size, trace->options.out);
        fflush(trace->options.out);
        buffer_truncate(&trace->file, 0);
    }
}

void nettrace_raw_block(struct nettrace_builder *trace, const char *name, uint8_t kind,
                        struct payload body)
{
    nettrace_flush(trace);
    write_block(trace, name, kind, body);
}

void nettrace_sequence_point(struct nettrace_builder *trace)
{
    struct buffer pairs = { 0 };
    for (size_t index = 0; index < trace->threads.count; index++) {
        struct built_thread thread = trace->threads.items[index];
        put_payload(&pairs,
                    is_6(trace) ? PAYLOAD(VARINT(thread.id), VARINT(thread.sequence))
                                : PAYLOAD(U64(thread.id), U32(thread.sequence)),
                    0);
    }
    nettrace_raw_block(trace, "SPBlock", SEQUENCE_POINT,
                       PAYLOAD(U64(trace->next.ticks), ZEROS(is_6(trace) ? 4 : 0),
                               U32(trace->threads.count), RAW(pairs.data, pairs.size)));
    buffer_free(&pairs);
    intern_free(&trace->stacks);
    trace->stacks = (struct intern){ 0 };
    trace->stacks_written = trace->label_count = trace->labels_written = 0;
}

static void put_plain_row(const struct nettrace_builder *trace, struct buffer *out,
                          const struct row_header *row)
{
    put_payload(out,
                PAYLOAD(U32((is_6(trace) ? 48 : 76) + row->size), U32(row->metadata_id),
                        U32(row->sequence), U64(row->thread), U64(row->thread), U32(row->cpu),
                        U32(row->stack_id), U64(row->ticks)),
                0);
    put_payload(out,
                is_6(trace) ? PAYLOAD(U32(row->label_id), U32(row->size))
                            : PAYLOAD(RAW(row->activities, 32), U32(row->size)),
                0);
}

static void put_compressed_row(const struct nettrace_builder *trace, struct buffer *out,
                               const struct row_header *row, const struct row_header *before)
{
    bool new_capture = row->sequence != before->sequence + 1 || row->thread != before->thread ||
                       row->cpu != before->cpu;
    bool new_activities = !is_6(trace) && memcmp(row->activities, before->activities, 32) != 0;
    const struct {
        unsigned flag;
        bool is_present;
        struct payload payload;
    } parts[] = {
        { 0x01, row->metadata_id != before->metadata_id, PAYLOAD(VARINT(row->metadata_id)) },
        { 0x02, new_capture,
          PAYLOAD(VARINT(row->sequence - before->sequence - 1), VARINT(row->thread),
                  VARINT(row->cpu)) },
        { 0x04, row->thread != before->thread, PAYLOAD(VARINT(row->thread)) },
        { 0x08, row->stack_id != before->stack_id, PAYLOAD(VARINT(row->stack_id)) },
        { 0x00, true, PAYLOAD(VARINT(row->ticks - before->ticks)) },
        { 0x10, row->label_id != before->label_id, PAYLOAD(VARINT(row->label_id)) },
        { 0x30, new_activities, PAYLOAD(RAW(row->activities, 32)) },
        { 0x80, row->size != before->size, PAYLOAD(VARINT(row->size)) },
    };
    size_t flags_at = out->size;
    unsigned flags = 0;
    put_number(out, 0, 1);
    for (size_t part = 0; part < COUNT_OF(parts); part++) {
        if (parts[part].is_present) {
            flags |= parts[part].flag;
            put_payload(out, parts[part].payload, 0);
        }
    }
    patch_number(out, flags_at, flags, 1);
}

static void add_row(struct nettrace_builder *trace, struct row_block *block, struct row_header row,
                    struct bytes payload)
{
    row.size = payload.size;
    block->first_ticks = block->rows.size ? MIN(block->first_ticks, row.ticks) : row.ticks;
    block->last_ticks = block->rows.size ? MAX(block->last_ticks, row.ticks) : row.ticks;
    if (trace->options.uncompressed_rows)
        put_plain_row(trace, &block->rows, &row);
    else
        put_compressed_row(trace, &block->rows, &row, &block->previous);
    buffer_add(&block->rows, payload.data, payload.size);
    if (trace->options.uncompressed_rows && !is_6(trace))
        put_padding(&block->rows, 4);
    block->previous = row;
}

#define SIZED(text) VARINT(strlen(text)), RAW(text, strlen(text))

static unsigned code_of_type(const char *name)
{
    static const char *const names[] = { "bool", "char", "i8",   "u8",    "i16", "u16",
                                         "i32",  "u32",  "i64",  "u64",   "f32", "f64",
                                         "",     "time", "guid", "string" };
    unsigned index = 0;
    while (index < COUNT_OF(names) && strcmp(names[index], name) != 0)
        index++;
    assert(index < COUNT_OF(names));
    return index + 3;
}

/* `version` is 4, 5 or 6: the first has no arrays. */
static void put_fields(struct buffer *out, const char *fields, unsigned version)
{
    size_t count_at = out->size, count = 0, width = version == 6 ? 2 : 4;
    put_number(out, 0, width);
    char name[64], type[16];
    for (int used = 0; sscanf(fields, " %63[^:]:%15[a-z0-9]%n", name, type, &used) == 2; count++) {
        bool is_array = fields[used] == '[';
        fields += used + (is_array ? 2 : 0);
        if (version == 4) {
            put_payload(out, PAYLOAD(U32(code_of_type(type)), WSTR(name)), 0);
            continue;
        }
        size_t start = out->size;
        put_payload(out, version == 6 ? PAYLOAD(U16(0), SIZED(name)) : PAYLOAD(U32(0), WSTR(name)),
                    0);
        if (is_array)
            put_number(out, 19, version == 6 ? 1 : 4);
        put_number(out, code_of_type(type), version == 6 ? 1 : 4);
        patch_number(out, start, out->size - start - (version == 6 ? 2 : 0), width);
    }
    patch_number(out, count_at, count, width);
}

static void declare_kind(struct nettrace_builder *trace, uint32_t id, struct nettrace_kind kind)
{
    struct buffer row = { 0 };
    if (is_6(trace)) {
        put_payload(
            &row, PAYLOAD(VARINT(id), SIZED(kind.provider), VARINT(kind.id), SIZED(kind.name)), 0);
        put_fields(&row, kind.fields, 6);
        put_payload(&row,
                    PAYLOAD(U16(6), U8(1), U8(kind.opcode), U8(8), U8(4), U8(9), U8(kind.version)),
                    0);
        put_payload(&trace->metadata.rows, PAYLOAD(U16(row.size), RAW(row.data, row.size)), 0);
        buffer_free(&row);
        return;
    }

    bool has_arrays = strchr(kind.fields, '[');
    put_payload(&row,
                PAYLOAD(U32(id), WSTR(kind.provider), U32(kind.id), WSTR(kind.name), U64(0),
                        U32(kind.version), U32(4)),
                0);
    put_fields(&row, has_arrays ? "" : kind.fields, 4);
    if (kind.opcode)
        put_payload(&row, PAYLOAD(U32(1), U8(1), U8(kind.opcode)), 0);
    if (has_arrays) {
        size_t start = row.size;
        put_payload(&row, PAYLOAD(U32(0), U8(2)), 0);
        put_fields(&row, kind.fields, 5);
        patch_number(&row, start, row.size - start - 5, 4);
    }
    add_row(trace, &trace->metadata, (struct row_header){ .ticks = trace->next.ticks },
            buffer_bytes(&row));
    buffer_free(&row);
}

static uint32_t id_of_kind(struct nettrace_builder *trace, struct nettrace_kind kind)
{
    kind.name = kind.name ? kind.name : "";
    kind.fields = kind.fields ? kind.fields : "";
    buffer_truncate(&trace->scratch, 0);
    put_payload(&trace->scratch,
                PAYLOAD(ASTR(kind.provider), U32(kind.id), ASTR(kind.name), U8(kind.version),
                        U8(kind.opcode), ASTR(kind.fields)),
                0);
    uint32_t known = intern_count(&trace->kinds);
    uint32_t id = intern_add(&trace->kinds, buffer_bytes(&trace->scratch)) + 1;
    if (id > known)
        declare_kind(trace, id, kind);
    return id;
}

static uint32_t id_of_stack(struct nettrace_builder *trace, struct addresses stack)
{
    struct buffer *bytes = &trace->scratch;
    buffer_truncate(bytes, 0);
    put_addresses(bytes, stack, trace->options.pointer_size);
    uint32_t known = intern_count(&trace->stacks);
    uint32_t id = intern_add(&trace->stacks, buffer_bytes(bytes)) + 1;
    if (id > known)
        put_payload(&trace->new_stacks, PAYLOAD(U32(bytes->size), RAW(bytes->data, bytes->size)),
                    0);
    return id;
}

static struct built_thread *current_thread(struct nettrace_builder *trace)
{
    uint64_t key[] = { is_6(trace) ? trace->pid : 0, trace->tid };
    uint32_t index = intern_add(&trace->thread_keys, bytes_of(key, sizeof key));
    if (index < trace->threads.count)
        return &trace->threads.items[index];

    ARRAY_PUSH(trace->threads, (struct built_thread){ is_6(trace) ? index : trace->tid, 0 });
    if (is_6(trace)) {
        struct buffer *out = &trace->new_threads;
        size_t start = out->size;
        put_payload(
            out,
            PAYLOAD(U16(0), VARINT(index), U8(2), VARINT(trace->pid), U8(3), VARINT(trace->tid)),
            0);
        patch_number(out, start, out->size - start - 2, 2);
    }
    return &ARRAY_LAST(trace->threads);
}

void nettrace_event(struct nettrace_builder *trace, struct nettrace_kind kind,
                    struct payload payload, struct addresses stack)
{
    struct row_header row = trace->next;
    struct built_thread *thread = current_thread(trace);
    row.thread = thread->id;
    row.sequence = ++thread->sequence;
    row.metadata_id = id_of_kind(trace, kind);
    row.stack_id = stack.count ? id_of_stack(trace, stack) : 0;
    if (is_6(trace) && !(guid_is_zero(&row.activities[0]) && guid_is_zero(&row.activities[1]))) {
        put_payload(
            &trace->new_labels,
            PAYLOAD(U8(1), RAW(&row.activities[0], 16), U8(0x82), RAW(&row.activities[1], 16)), 0);
        row.label_id = ++trace->label_count;
    }

    buffer_truncate(&trace->scratch, 0);
    put_payload(&trace->scratch, payload, trace->options.pointer_size);
    add_row(trace, &trace->events, row, buffer_bytes(&trace->scratch));
    memset(trace->next.activities, 0, sizeof trace->next.activities);
    if (trace->events.rows.size + trace->new_stacks.size >= trace->options.block_size)
        nettrace_flush(trace);
}

static void write_header(struct nettrace_builder *trace)
{
#define CLOCK \
    U16(2026), U16(1), U16(4), U16(1), ZEROS(8), U64(start_ticks(trace)), \
        U64(TICKS_PER_MS * 1000), U32(trace->options.pointer_size)
    buffer_add_text(&trace->file, "Nettrace");
    if (is_6(trace)) {
        char pid[16];
        snprintf(pid, sizeof pid, "%u", trace->options.pid);
        put_payload(&trace->file, PAYLOAD(U32(0), U32(6), U32(0)), 0);
        write_block(trace, "", TRACE,
                    PAYLOAD(CLOCK, U32(3), SIZED("ProcessId"), SIZED(pid),
                            SIZED("HardwareThreadCount"), SIZED("4"),
                            SIZED("ExpectedCPUSamplingRate"), SIZED("1000000")));
    } else {
        put_payload(&trace->file, PAYLOAD(U32(20), RAW("!FastSerialization.1", 20)), 0);
        begin_object(trace, "Trace", 4);
        put_payload(&trace->file,
                    PAYLOAD(CLOCK, U32(trace->options.pid), U32(4), U32(1000000), U8(6)), 0);
    }
}

struct nettrace_builder *nettrace_begin(struct nettrace_options options)
{
    options.pointer_size = options.pointer_size ? options.pointer_size : 8;
    options.pid = options.pid ? options.pid : 100;
    options.block_size = options.block_size ? options.block_size : 64 * 1024;
    struct nettrace_builder *trace = allocate(1, sizeof *trace);
    trace->options = options;
    nettrace_at(trace, 0);
    nettrace_as(trace, options.pid, 1);
    write_header(trace);
    return trace;
}

struct buffer nettrace_finish(struct nettrace_builder *trace)
{
    nettrace_flush(trace);
    if (!trace->options.killed)
        put_number(&trace->file, is_6(trace) ? 0 : 1, is_6(trace) ? 4 : 1);
    nettrace_flush(trace);
    if (trace->options.out)
        buffer_free(&trace->file);

    struct buffer file = trace->file;
    struct buffer *buffers[] = { &trace->scratch,    &trace->events.rows, &trace->metadata.rows,
                                 &trace->new_stacks, &trace->new_threads, &trace->new_labels };
    for (size_t index = 0; index < COUNT_OF(buffers); index++)
        buffer_free(buffers[index]);
    intern_free(&trace->kinds);
    intern_free(&trace->stacks);
    intern_free(&trace->thread_keys);
    ARRAY_FREE(trace->threads);
    free(trace);
    return file;
}

void nettrace_at(struct nettrace_builder *trace, double ms)
{
    trace->next.ticks = start_ticks(trace) + (uint64_t)llround(ms * (double)TICKS_PER_MS);
}

void nettrace_as(struct nettrace_builder *trace, uint32_t pid, uint64_t tid)
{
    trace->pid = pid;
    trace->tid = tid;
}

void nettrace_on_cpu(struct nettrace_builder *trace, uint32_t cpu)
{
    trace->next.cpu = cpu;
}

void nettrace_activity(struct nettrace_builder *trace, struct guid activity, struct guid related)
{
    trace->next.activities[0] = activity;
    trace->next.activities[1] = related;
}

void nettrace_lose(struct nettrace_builder *trace, uint32_t count)
{
    current_thread(trace)->sequence += count;
}

void nettrace_clr(struct nettrace_builder *trace, uint32_t id, uint8_t version,
                  struct payload payload, struct addresses stack)
{
    struct nettrace_kind kind = { "Microsoft-Windows-DotNETRuntime", id, .version = version };
    nettrace_event(trace, kind, payload, stack);
}

void nettrace_rundown(struct nettrace_builder *trace, uint32_t id, uint8_t version,
                      struct payload payload)
{
    struct nettrace_kind kind = { "Microsoft-Windows-DotNETRuntimeRundown", id,
                                  .version = version };
    nettrace_event(trace, kind, payload, NO_STACK);
}

void nettrace_sample(struct nettrace_builder *trace, bool is_managed, struct addresses stack)
{
    struct nettrace_kind kind = { .provider = "Microsoft-DotNETCore-SampleProfiler" };
    nettrace_event(trace, kind, PAYLOAD(U32(is_managed ? 2 : 1)), stack);
}

void nettrace_process_info(struct nettrace_builder *trace, const char *command_line)
{
    struct nettrace_kind kind = { "Microsoft-DotNETCore-EventPipe", 1, "ProcessInfo",
                                  .fields = "CommandLine:string" };
    nettrace_event(trace, kind, PAYLOAD(WSTR(command_line)), NO_STACK);
}
