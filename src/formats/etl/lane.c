#include "formats/etl/lane.h"

#include "base/cursor.h"
#include "base/number.h"

#include <math.h>

enum { TABLE_SIZE = 16, STATE_RUNNING = 2, STATE_WAITING = 5 };
enum packet_form { IDLE_SHORT, IDLE, LITE, FULL };

struct thread_table {
    uint32_t tids[TABLE_SIZE];
    uint8_t base_priorities[TABLE_SIZE];
    unsigned wait_reason_count;
};

/* One number holds a wait reason, or else a state above all the reasons that Windows then had. */
static unsigned wait_reason_count(uint32_t os_build)
{
    static const struct {
        uint32_t since_build;
        unsigned count;
    } counts[] = { { 26100, 43 }, { 22000, 42 }, { 17763, 40 }, { 9200, 39 } };
    for (size_t index = 0; index < COUNT_OF(counts); index++)
        if (os_build >= counts[index].since_build)
            return counts[index].count;
    return 37;
}

static uint32_t take_bits(uint64_t *packet, unsigned count)
{
    uint32_t bits = (uint32_t)(*packet & ((UINT64_C(1) << count) - 1));
    *packet >>= count;
    return bits;
}

/* Its `ticks` count from the switch before. */
static struct compact_switch read_packet(struct cursor *c, const struct thread_table *table)
{
    static const size_t sizes[] = { [IDLE_SHORT] = 2, [IDLE] = 4, [LITE] = 4, [FULL] = 8 };
    struct cursor peek = *c;
    enum packet_form form = cursor_u8(&peek) & 3;
    uint64_t packet = cursor_unsigned(c, sizes[form]) >> 2;
    struct compact_switch result = { .old_state = STATE_RUNNING };
    if (form == IDLE_SHORT || form == IDLE) {
        result.ticks = (int64_t)packet;
        return result;
    }

    result.ticks = form == FULL ? take_bits(&packet, 30) : 0;
    uint32_t thread = take_bits(&packet, 4), state;
    if (form == FULL) {
        state = take_bits(&packet, 6);
        result.old_priority = (uint8_t)take_bits(&packet, 5);
        result.new_wait = take_bits(&packet, 17);
    } else {
        result.old_priority = (uint8_t)(table->base_priorities[thread] + take_bits(&packet, 3));
        state = take_bits(&packet, 6);
        result.ticks = take_bits(&packet, 17);
    }
    bool is_waiting = state < table->wait_reason_count;
    result.old_tid = table->tids[thread];
    result.old_state = (uint8_t)(is_waiting ? STATE_WAITING : state - table->wait_reason_count);
    result.old_wait_reason = (uint8_t)(is_waiting ? state : 0);
    return result;
}

/* Replaces the content of `batch`. */
static void switch_batch_read(struct switch_batch *batch, struct bytes payload, uint32_t os_build)
{
    struct cursor c = cursor_over(payload);
    uint64_t ticks = cursor_u64(&c);
    struct thread_table table = { .wait_reason_count = wait_reason_count(os_build) };
    for (size_t index = 0; index < TABLE_SIZE; index++)
        table.tids[index] = cursor_u32(&c);
    for (size_t index = 0; index < TABLE_SIZE; index++)
        table.base_priorities[index] = cursor_u8(&c);

    batch->switches.count = 0;
    while (cursor_left(&c)) {
        struct compact_switch next = read_packet(&c, &table);
        ticks += (uint64_t)next.ticks;
        next.ticks = (int64_t)ticks;
        if (cursor_ok(&c))
            ARRAY_PUSH(batch->switches, next);
    }
}

static void store_u32(uint8_t *to, uint32_t value)
{
    for (unsigned byte = 0; byte < 4; byte++)
        to[byte] = (uint8_t)(value >> 8 * byte);
}

/* The payload of the CSwitch event that says the same. */
static void switch_payload(const struct compact_switch *out, const struct compact_switch *next,
                           uint8_t payload[SWITCH_PAYLOAD_SIZE])
{
    memset(payload, 0, SWITCH_PAYLOAD_SIZE);
    store_u32(payload, next->old_tid);
    store_u32(payload + 4, out->old_tid);
    payload[8] = next->old_priority;
    payload[9] = out->old_priority;
    payload[12] = out->old_wait_reason;
    payload[14] = out->old_state;
    store_u32(payload + 16, out->new_wait);
}

enum { HOOK_GROUP_MASKS = 0x0005, HOOK_END_GROUP_MASKS = 0x0020 };
enum { COMPACT_SWITCH_FLAG = 0x100 }; /* in the second group mask */

/* No recording spans ten years, so a time that far from its start is damage. */
static const double LONGEST_MS = 10 * 365 * 86400e3;

static bool is_plausible_time(const struct log_file *log, int64_t ticks)
{
    double distance = (double)ticks - (double)log->header.start_ticks;
    return fabs(distance) < LONGEST_MS * log->header.ticks_per_ms;
}

static void warn_of_damage(const struct lane_reader *reader, const char *loss)
{
    const struct log_buffer *buffer = reader->lane->buffers[reader->at.buffer];
    uint64_t offset = buffer->offset;
    if (!buffer->is_compressed)
        offset += BUFFER_HEADER_SIZE + reader->at.offset;
    warn_file(reader->context->warnings, WARNING_DAMAGE, reader->lane->log->label,
              "damaged %sat byte %s; skipped %s",
              buffer->is_compressed ? "in the compressed buffer " : "",
              number_grouped((double)offset, 0).text, loss);
}

static void change_memory(struct lane_reader *reader)
{
    struct log_memories *spare = &reader->context->spare;
    reader->context->spent->size += reader->memory.bytes.capacity;
    ARRAY_PUSH(reader->context->spent->list, reader->memory);
    reader->memory =
        spare->list.count ? spare->list.items[--spare->list.count] : (struct log_memory){ 0 };
}

static void load_buffer(struct lane_reader *reader)
{
    const struct lane *lane = reader->lane;
    if (reader->at.buffer >= lane->buffer_count)
        return;
    const struct log_buffer *buffer = lane->buffers[reader->at.buffer];
    reader->records = log_file_load(lane->log, buffer, &reader->memory, &reader->context->scratch);
    if (!lane->of_switches)
        reader->context->bytes_read += BUFFER_HEADER_SIZE + buffer->stored_size;
}

static inline struct bytes rest_of_buffer(const struct lane_reader *reader)
{
    struct cursor c = cursor_over(reader->records);
    cursor_seek(&c, reader->at.offset);
    return cursor_take(&c, cursor_left(&c));
}

static inline struct bytes record_bytes(const struct lane_reader *reader)
{
    return bytes_of(rest_of_buffer(reader).data, reader->record.size);
}

static struct cursor record_payload(const struct lane_reader *reader)
{
    struct cursor c = cursor_over(record_bytes(reader));
    cursor_skip(&c, reader->record.header_size);
    return c;
}

static inline bool read_record(struct lane_reader *reader)
{
    struct bytes rest = rest_of_buffer(reader);
    struct event_header *record = &reader->record;
    if (!event_header_read(rest, record) || record->size > rest.size)
        return false;
    if (record->has_time && is_plausible_time(reader->lane->log, record->ticks))
        reader->at.ticks = record->ticks;
    else if (record->kind != HEADER_MESSAGE)
        return false;
    return true;
}

static void next_buffer(struct lane_reader *reader)
{
    const struct log_buffer *buffer = reader->lane->buffers[reader->at.buffer];
    struct cursor c = cursor_over(rest_of_buffer(reader));
    bool is_finished = reader->at.offset >= buffer->size || cursor_u32(&c) == UINT32_MAX;
    if (!is_finished && !buffer->is_cut)
        warn_of_damage(reader, "the rest of that buffer");
    /* Nothing can point into a buffer without a good record. */
    if (reader->context->spent && reader->at.offset > 0 && !reader->lane->of_switches &&
        reader->at.buffer + 1 < reader->lane->buffer_count)
        change_memory(reader);
    reader->at.buffer++;
    reader->at.offset = 0;
    load_buffer(reader);
}

/* Settles on the first good record at or after `at`. */
static inline bool find_record(struct lane_reader *reader)
{
    while (reader->at.buffer < reader->lane->buffer_count) {
        if (read_record(reader))
            return true;
        next_buffer(reader);
    }
    return false;
}

static inline void step_over_record(struct lane_reader *reader)
{
    reader->at.offset += (uint32_t)(reader->record.size + 7) & ~7U;
}

static void find_next_batch(struct lane_reader *reader)
{
    const struct log_file *log = reader->lane->log;
    struct switch_batch *batch = &reader->next_batch;
    for (; find_record(reader); step_over_record(reader)) {
        if (reader->record.hook != HOOK_SWITCH_BATCH)
            continue;
        struct cursor c = record_payload(reader);
        switch_batch_read(batch, cursor_take(&c, cursor_left(&c)), log->header.os_build);
        if (!batch->switches.count)
            continue;
        if (is_plausible_time(log, batch->switches.items[0].ticks))
            return;
        warn_of_damage(reader, "a batch of context switches");
    }
    batch->switches.count = 0;
}

static void enter_next_batch(struct lane_reader *reader, uint32_t switch_index)
{
    struct switch_batch spare = reader->batch;
    reader->batch = reader->next_batch;
    reader->next_batch = spare;
    reader->place = reader->at;
    reader->place.switch_index = switch_index;
    step_over_record(reader);
    find_next_batch(reader);
}

/* The last switch of all is left out, since nothing says which thread it brought in. */
static bool settle_on_switch(struct lane_reader *reader)
{
    size_t index = reader->place.switch_index, count = reader->batch.switches.count;
    if (index >= count || (index + 1 == count && !reader->next_batch.switches.count)) {
        reader->place.buffer = reader->lane->buffer_count;
        return false;
    }
    reader->place.ticks = reader->batch.switches.items[index].ticks;
    return true;
}

bool lane_start(struct lane_reader *reader, const struct lane *lane, struct lane_place place,
                struct lane_context *context)
{
    *reader = (struct lane_reader){ .lane = lane, .context = context, .at = place };
    if (place.buffer == 0 && place.offset == 0)
        reader->at.ticks = lane->log->header.start_ticks;
    load_buffer(reader);
    if (lane->of_switches) {
        find_next_batch(reader);
        enter_next_batch(reader, place.switch_index);
        return settle_on_switch(reader);
    }
    bool found = find_record(reader);
    reader->place = reader->at;
    return found;
}

bool lane_advance(struct lane_reader *reader)
{
    if (reader->lane->of_switches) {
        if (++reader->place.switch_index == reader->batch.switches.count)
            enter_next_batch(reader, 0);
        return settle_on_switch(reader);
    }
    step_over_record(reader);
    bool found = find_record(reader);
    reader->place = reader->at;
    return found;
}

struct event_header lane_switch(const struct lane_reader *reader, uint8_t pointer_size,
                                struct switch_record *record)
{
    const struct compact_switch *out = &reader->batch.switches.items[reader->place.switch_index];
    bool is_last = out == &ARRAY_LAST(reader->batch.switches);
    record->bytes[0] = SWITCH_VERSION;
    switch_payload(out, is_last ? reader->next_batch.switches.items : out + 1,
                   record->bytes + SWITCH_HEADER_SIZE);
    return (struct event_header){ .kind = HEADER_PERFINFO,
                                  .hook = HOOK_CONTEXT_SWITCH,
                                  .pointer_size = pointer_size,
                                  .header_size = SWITCH_HEADER_SIZE,
                                  .size = sizeof record->bytes };
}

bool lane_record_is_whole(const struct lane_reader *reader)
{
    if (record_is_whole(&reader->record, record_bytes(reader)))
        return true;
    warn_of_damage(reader, "one event");
    return false;
}

struct bytes lane_record_bytes(const struct lane_reader *reader)
{
    return record_bytes(reader);
}

void lane_finish(struct lane_reader *reader)
{
    ARRAY_FREE(reader->memory.bytes);
    ARRAY_FREE(reader->batch.switches);
    ARRAY_FREE(reader->next_batch.switches);
}

static bool tells_of_batches(const struct lane_reader *reader)
{
    uint32_t hook = reader->record.hook;
    if (hook != HOOK_GROUP_MASKS && hook != HOOK_END_GROUP_MASKS)
        return hook == HOOK_SWITCH_BATCH;
    struct cursor c = record_payload(reader);
    cursor_skip(&c, 4);
    return cursor_u32(&c) & COMPACT_SWITCH_FLAG;
}

static bool is_64_bit(const struct lane_reader *reader)
{
    return reader->record.pointer_size == 8;
}

static bool is_of_stack_key(const struct lane_reader *reader)
{
    enum { HOOK_KEY_DELETE = 0x1823, HOOK_USER_KEY = 0x1826 };
    return reader->record.hook >= HOOK_KEY_DELETE && reader->record.hook <= HOOK_USER_KEY;
}

static bool buffer_has(struct lane lane, uint32_t buffer,
                       bool (*is_wanted)(const struct lane_reader *reader))
{
    struct warnings ignored = { 0 };
    struct lane_context context = { .warnings = &ignored };
    struct lane_reader reader;
    lane.buffers += buffer;
    lane.buffer_count = 1;
    lane.of_switches = false;
    bool found = lane_start(&reader, &lane, (struct lane_place){ 0 }, &context);
    while (found && !is_wanted(&reader))
        found = lane_advance(&reader);
    lane_finish(&reader);
    ARRAY_FREE(context.scratch.bytes);
    warnings_free(&ignored);
    return found;
}

bool lane_has_switch_batches(const struct lane *lane)
{
    return buffer_has(*lane, 0, tells_of_batches) ||
           (lane->buffer_count > 1 && buffer_has(*lane, lane->buffer_count / 2, tells_of_batches));
}

bool lane_has_stack_keys(const struct lane *lane)
{
    return buffer_has(*lane, 0, is_of_stack_key);
}

bool lane_has_64_bit_records(const struct lane *lane)
{
    return buffer_has(*lane, 0, is_64_bit);
}
