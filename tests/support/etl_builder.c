#include "tests/support/etl_builder.h"

#include "base/array.h"
#include "events/providers.h"

#include <assert.h>
#include <math.h>

enum { BUFFER_HEADER = 72, LOG_HEADER_AT = BUFFER_HEADER + 32, CPU_MHZ = 2000 };

static const uint64_t START_TIME = UINT64_C(134000000000000000), START_TICKS = 5000000000;

struct etl_builder {
    struct etl_options options;
    struct buffer file, record;
    ARRAY(struct buffer) open_buffers; /* by CPU */
    uint32_t buffer_count;

    double ms, last_ms;
    unsigned cpu, pointer_size;
    uint32_t pid, tid;
};

int64_t etl_ticks(const struct etl_builder *etl, double ms)
{
    double per_ms = etl->options.clock == 3 ? CPU_MHZ * 1000 : 10000;
    return (int64_t)(etl->options.clock == 2 ? START_TIME : START_TICKS) + llround(ms * per_ms);
}

static void write_buffer(struct etl_builder *etl, unsigned cpu, struct buffer *records)
{
    bool compresses = etl->options.compressed && etl->buffer_count > 0;
    struct xca_codec codec = xca_codec(etl->options.compressed);
    struct buffer *file = &etl->file;
    size_t start = file->size, filled = BUFFER_HEADER + records->size;
    put_payload(file,
                PAYLOAD(ZEROS(0x28), U16(cpu), U16(1), U32(codec.windows_number), U32(filled),
                        U16(compresses ? 0x60 : 0x20), U16(etl->buffer_count ? 0 : 4), ZEROS(16)),
                0);
    if (compresses) {
        codec.compress(buffer_bytes(records), file);
    } else {
        buffer_add(file, records->data, records->size);
        if (!etl->options.compressed && filled < etl->options.buffer_size)
            buffer_repeat(file, "\xFF", etl->options.buffer_size - filled);
    }
    patch_number(file, start, file->size - start, 4);
    etl->buffer_count++;
    buffer_truncate(records, 0);
    if (etl->options.out) {
        fwrite(file->data, 1, file->size, etl->options.out);
        buffer_truncate(file, 0);
    }
}

void etl_flush(struct etl_builder *etl)
{
    for (unsigned cpu = 0; cpu < etl->open_buffers.count; cpu++)
        if (etl->open_buffers.items[cpu].size)
            write_buffer(etl, cpu, &etl->open_buffers.items[cpu]);
    if (etl->options.out)
        fflush(etl->options.out);
}

void etl_raw(struct etl_builder *etl, struct bytes record)
{
    ARRAY_EXTEND(etl->open_buffers, (size_t)etl->cpu + 1);
    struct buffer *records = &etl->open_buffers.items[etl->cpu];
    if (records->size && BUFFER_HEADER + records->size + record.size + 7 > etl->options.buffer_size)
        write_buffer(etl, etl->cpu, records);
    buffer_add(records, record.data, record.size);
    put_padding(records, 8);
    etl->last_ms = MAX(etl->last_ms, etl->ms);
}

static void begin_record(struct etl_builder *etl, unsigned first, unsigned type32, unsigned type64)
{
    buffer_truncate(&etl->record, 0);
    unsigned type = etl->pointer_size == 8 ? type64 : type32;
    put_payload(&etl->record, PAYLOAD(U16(first), U8(type), U8(0xC0)), 0);
}

static void add_to_record(struct etl_builder *etl, struct payload payload)
{
    put_payload(&etl->record, payload, etl->pointer_size);
}

static void add_thread_and_time(struct etl_builder *etl)
{
    add_to_record(etl, PAYLOAD(U32(etl->tid), U32(etl->pid), U64(etl_ticks(etl, etl->ms))));
}

static void end_record(struct etl_builder *etl, size_t size_at)
{
    assert(etl->record.size <= UINT16_MAX);
    patch_number(&etl->record, size_at, etl->record.size, 2);
    etl_raw(etl, buffer_bytes(&etl->record));
}

static void kernel_record(struct etl_builder *etl, enum etl_header header, uint16_t hook,
                          uint8_t version, struct payload payload, struct addresses frames)
{
    static const unsigned types[] = { [ETL_SYSTEM] = 1, [ETL_COMPACT] = 3, [ETL_PERFINFO] = 16 };
    begin_record(etl, version, types[header], types[header] + 1);
    add_to_record(etl, PAYLOAD(U16(0), U16(hook)));
    if (header == ETL_PERFINFO)
        add_to_record(etl, PAYLOAD(U64(etl_ticks(etl, etl->ms))));
    else
        add_thread_and_time(etl);
    add_to_record(etl, PAYLOAD(ZEROS(header == ETL_SYSTEM ? 8 : 0)));
    add_to_record(etl, payload);
    put_addresses(&etl->record, frames, etl->pointer_size);
    end_record(etl, 4);
}

void etl_kernel(struct etl_builder *etl, enum etl_header header, uint16_t hook, uint8_t version,
                struct payload payload)
{
    kernel_record(etl, header, hook, version, payload, NO_STACK);
}

void etl_classic(struct etl_builder *etl, struct guid provider, uint8_t opcode, uint8_t version,
                 struct payload payload)
{
    begin_record(etl, 0, 10, 20);
    add_to_record(etl, PAYLOAD(U8(opcode), U8(0), U16(version)));
    add_thread_and_time(etl);
    add_to_record(etl, PAYLOAD(RAW(&provider, sizeof provider), ZEROS(8)));
    add_to_record(etl, payload);
    end_record(etl, 0);
}

/* Moves `data` into the record. `previous` is where the item before starts, or 0. */
static size_t add_item(struct etl_builder *etl, size_t previous, unsigned type, struct buffer *data)
{
    size_t start = etl->record.size;
    patch_number(&etl->record, previous + 4, 1, 1);
    add_to_record(etl, PAYLOAD(U16((data->size + 15) & ~7U), U16(type), U16(0), U16(data->size),
                               RAW(data->data, data->size)));
    put_padding(&etl->record, 8);
    buffer_truncate(data, 0);
    return start;
}

static void add_extended_data(struct etl_builder *etl, const struct etl_event *event)
{
    struct buffer data = { 0 };
    size_t previous = 0;
    if (!guid_is_zero(&event->related_activity)) {
        buffer_add(&data, &event->related_activity, sizeof event->related_activity);
        previous = add_item(etl, previous, 1, &data);
    }
    if (event->provider_name) {
        const char *name = event->provider_name;
        put_payload(&data, PAYLOAD(U16(strlen(name) + 3), ASTR(name)), 0);
        previous = add_item(etl, previous, 12, &data);
    }
    if (event->schema.count) {
        put_number(&data, 0, 3);
        put_payload(&data, event->schema, 0);
        patch_number(&data, 0, data.size, 2);
        previous = add_item(etl, previous, 11, &data);
    }
    if (event->stack.count) {
        put_number(&data, 0, 8);
        put_addresses(&data, event->stack, etl->options.pointer_size);
        add_item(etl, previous, etl->options.pointer_size == 8 ? 6 : 5, &data);
    }
    buffer_free(&data);
}

void etl_event(struct etl_builder *etl, const struct etl_event *event)
{
    begin_record(etl, 0, 18, 19);
    add_to_record(etl, PAYLOAD(U32(0)));
    add_thread_and_time(etl);
    add_to_record(etl, PAYLOAD(RAW(&event->provider, 16), U16(event->id), U8(event->version), U8(0),
                               U8(event->level), U8(event->opcode), U16(event->task),
                               U64(event->keywords), U64(0), RAW(&event->activity, 16)));
    add_extended_data(etl, event);
    add_to_record(etl, event->payload);
    end_record(etl, 0);
}

struct etl_builder *etl_begin(struct etl_options options)
{
    options.pointer_size = options.pointer_size ? options.pointer_size : 8;
    options.cpu_count = options.cpu_count ? options.cpu_count : 4;
    options.buffer_size = options.buffer_size ? options.buffer_size : 64 * 1024;
    options.clock = options.clock ? options.clock : 1;
    struct etl_builder *etl = allocate(1, sizeof *etl);
    *etl = (struct etl_builder){ .options = options, .pointer_size = options.pointer_size };

    /* With the other clocks, the counter's frequency is a decoy. */
    uint64_t frequency = options.clock == 1 ? 10000000 : 3579545;
    etl_kernel(etl, ETL_SYSTEM, 0, 2,
               PAYLOAD(U32(options.buffer_size), U32(10), U32(19045), U32(options.cpu_count),
                       U64(0), U32(156250), U32(0), U32(options.compressed ? 0x4000001 : 1), U32(0),
                       U32(1), U32(options.pointer_size), U32(options.events_lost), U32(CPU_MHZ),
                       PTR(0), PTR(0), ZEROS(176), U64(START_TIME - START_TICKS), U64(frequency),
                       U64(START_TIME), U32(options.clock), U32(options.buffers_lost),
                       WSTR("synthetic"), WSTR("synthetic.etl")));
    etl_flush(etl);
    return etl;
}

static void patch_header(struct etl_builder *etl, size_t field, uint64_t number, size_t size)
{
    FILE *out = etl->options.out;
    if (!out) {
        patch_number(&etl->file, LOG_HEADER_AT + field, number, size);
    } else if (fseek(out, (long)(LOG_HEADER_AT + field), SEEK_SET) == 0) {
        buffer_truncate(&etl->record, 0);
        put_number(&etl->record, number, size);
        fwrite(etl->record.data, 1, size, out);
        fflush(out);
    }
}

struct buffer etl_finish(struct etl_builder *etl)
{
    etl_flush(etl);
    if (!etl->options.never_closed) {
        patch_header(etl, 0x24, etl->buffer_count, 4);
        patch_header(etl, 0x10, START_TIME + (uint64_t)llround(MAX(etl->last_ms, etl->ms) * 1e4),
                     8);
    }
    if (etl->options.out)
        buffer_free(&etl->file);
    struct buffer file = etl->file;
    for (size_t cpu = 0; cpu < etl->open_buffers.count; cpu++)
        buffer_free(&etl->open_buffers.items[cpu]);
    ARRAY_FREE(etl->open_buffers);
    buffer_free(&etl->record);
    free(etl);
    return file;
}

void etl_at(struct etl_builder *etl, double ms)
{
    etl->ms = ms;
}

void etl_on_cpu(struct etl_builder *etl, unsigned cpu)
{
    etl->cpu = cpu;
}

void etl_as(struct etl_builder *etl, uint32_t pid, uint32_t tid)
{
    etl->pid = pid;
    etl->tid = tid;
}

void etl_pointer_size(struct etl_builder *etl, unsigned size)
{
    etl->pointer_size = size;
}

void etl_process(struct etl_builder *etl, enum etl_change change, uint32_t pid, const char *image,
                 const char *command_line)
{
    etl_kernel(etl, ETL_SYSTEM, 0x0300 | change, 4,
               PAYLOAD(PTR(pid), U32(pid), U32(4), U32(1), U32(0), PTR(0), U32(0), U32(0),
                       ASTR(image), WSTR(command_line), WSTR(""), WSTR("")));
}

void etl_thread(struct etl_builder *etl, enum etl_change change, uint32_t pid, uint32_t tid)
{
    etl_kernel(etl, ETL_SYSTEM, 0x0500 | change, 3,
               PAYLOAD(U32(pid), U32(tid), ZEROS(7 * etl->pointer_size + 8)));
}

void etl_thread_name(struct etl_builder *etl, uint32_t pid, uint32_t tid, const char *name)
{
    etl_kernel(etl, ETL_SYSTEM, 0x0548, 2, PAYLOAD(U32(pid), U32(tid), WSTR(name)));
}

void etl_image(struct etl_builder *etl, enum etl_change change, uint32_t pid, uint64_t base,
               uint64_t size, const char *path)
{
    etl_kernel(
        etl, ETL_SYSTEM, change == ETL_START ? 0x030A : 0x1400 | change, 3,
        PAYLOAD(PTR(base), PTR(size), U32(pid), ZEROS(12), PTR(base), ZEROS(16), WSTR(path)));
}

void etl_image_pdb(struct etl_builder *etl, uint32_t pid, uint64_t base, struct guid guid,
                   uint32_t age, const char *pdb_name)
{
    struct guid image_id = GUID(0xb3e675d7, 0x2554, 0x4f18, 0x830b, 0x2762732560de);
    etl_classic(etl, image_id, 36, 2,
                PAYLOAD(PTR(base), U32(pid), RAW(&guid, sizeof guid), U32(age), ASTR(pdb_name)));
}

void etl_sample_interval(struct etl_builder *etl, double ms)
{
    long long interval = llround(ms * 10000);
    etl_kernel(etl, ETL_SYSTEM, 0x0F49, 2, PAYLOAD(U32(0), U32(interval), U32(interval)));
}

void etl_sample(struct etl_builder *etl, uint32_t tid, uint64_t address)
{
    etl_kernel(etl, ETL_PERFINFO, 0x0F2E, 2, PAYLOAD(PTR(address), U32(tid), U16(1), U16(0)));
}

void etl_context_switch(struct etl_builder *etl, uint32_t old_tid, uint32_t new_tid)
{
    enum { USER_REQUEST = 6, WAITING = 5 };
    etl_kernel(etl, ETL_PERFINFO, 0x0524, 2,
               PAYLOAD(U32(new_tid), U32(old_tid), U8(8), U8(8), U16(0), U8(USER_REQUEST), U8(1),
                       U8(WAITING), ZEROS(9)));
}

void etl_ready_thread(struct etl_builder *etl, uint32_t woken_tid)
{
    etl_kernel(etl, ETL_SYSTEM, 0x0532, 2, PAYLOAD(U32(woken_tid), U8(1), ZEROS(3)));
}

void etl_file_name(struct etl_builder *etl, uint64_t file_key, const char *path)
{
    etl_kernel(etl, ETL_PERFINFO, 0x0424, 2, PAYLOAD(PTR(file_key), WSTR(path)));
}

void etl_disk_read(struct etl_builder *etl, uint64_t file_key, uint32_t bytes, double elapsed_ms)
{
    int64_t elapsed = etl_ticks(etl, elapsed_ms) - etl_ticks(etl, 0);
    etl_kernel(etl, ETL_PERFINFO, 0x010A, 3,
               PAYLOAD(U32(0), U32(0), U32(bytes), U32(0), U64(0), PTR(file_key), PTR(0),
                       U64(elapsed), U32(etl->tid)));
}

void etl_stack(struct etl_builder *etl, double owner_ms, struct addresses stack)
{
    kernel_record(etl, ETL_PERFINFO, 0x1820, 2,
                  PAYLOAD(U64(etl_ticks(etl, owner_ms)), U32(etl->pid), U32(etl->tid)), stack);
}

void etl_stack_key(struct etl_builder *etl, double owner_ms, bool is_kernel, uint64_t key)
{
    etl_kernel(etl, ETL_PERFINFO, is_kernel ? 0x1825 : 0x1826, 2,
               PAYLOAD(U64(etl_ticks(etl, owner_ms)), U32(etl->pid), U32(etl->tid), PTR(key)));
}

void etl_define_stack_key(struct etl_builder *etl, uint64_t key, struct addresses stack)
{
    kernel_record(etl, ETL_PERFINFO, 0x1823, 2, PAYLOAD(PTR(key)), stack);
}

void etl_sample_with_stack(struct etl_builder *etl, struct addresses stack)
{
    etl_sample(etl, etl->tid, stack.items[0]);
    etl_stack(etl, etl->ms, stack);
}

static void runtime_event(struct etl_builder *etl, const char *provider, struct etl_event event)
{
    event.provider = provider_guid_of_name(provider);
    event.level = 4;
    etl_event(etl, &event);
}

void etl_clr(struct etl_builder *etl, uint16_t id, uint8_t version, struct payload payload,
             struct addresses stack)
{
    runtime_event(
        etl, "Microsoft-Windows-DotNETRuntime",
        (struct etl_event){ .id = id, .version = version, .payload = payload, .stack = stack });
}

void etl_clr_rundown(struct etl_builder *etl, uint16_t id, uint8_t version, struct payload payload)
{
    runtime_event(etl, "Microsoft-Windows-DotNETRuntimeRundown",
                  (struct etl_event){ .id = id, .version = version, .payload = payload });
}

void etl_clr_stack_walk(struct etl_builder *etl, struct addresses stack)
{
    struct buffer frames = { 0 };
    put_addresses(&frames, stack, etl->pointer_size);
    etl_clr(etl, 82, 0, PAYLOAD(U32(0), U32(stack.count), RAW(frames.data, frames.size)), NO_STACK);
    buffer_free(&frames);
}

void etl_manifest(struct etl_builder *etl, struct guid provider, const char *xml, size_t chunk_size)
{
    size_t size = strlen(xml), total = (size + chunk_size - 1) / chunk_size;
    for (size_t chunk = 0; chunk < total; chunk++) {
        size_t start = chunk * chunk_size;
        etl_event(etl, &(struct etl_event){
                           .provider = provider,
                           .id = 0xFFFE,
                           .version = 1,
                           .opcode = 0xFE,
                           .payload = PAYLOAD(U8(1), U8(1), U8(0), U8(0x5B), U16(total), U16(chunk),
                                              RAW(xml + start, MIN(chunk_size, size - start))) });
    }
}
