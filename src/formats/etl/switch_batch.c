#include "formats/etl/switch_batch.h"

#include "base/cursor.h"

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

void switch_batch_read(struct switch_batch *batch, struct bytes payload, uint32_t os_build)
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

void switch_payload(const struct compact_switch *out, const struct compact_switch *next,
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
