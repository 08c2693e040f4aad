/*
 * A sample is a few varints: its stack with a flag, and its length. Under the flag, its thread and
 * the gap since the last sample come between them. A gap backwards wraps around.
 */
#include "formats/stacks/packed.h"

#include "base/cursor.h"
#include "formats/put.h"

void packer_add(struct packer *packer, int64_t start_ns, int64_t end_ns, uint32_t stack,
                uint32_t thread)
{
    struct buffer *out = &packer->source->packed;
    int64_t time_ns = start_ns - packer->origin_ns, length_ns = end_ns - start_ns;
    uint64_t gap_ns = (uint64_t)time_ns - packer->end_ns;
    bool jumps = gap_ns != 0 || thread != packer->thread;

    buffer_put_varint(out, (uint64_t)stack << 1 | jumps);
    if (jumps) {
        buffer_put_varint(out, thread);
        buffer_put_varint(out, gap_ns);
    }
    buffer_put_varint(out, (uint64_t)length_ns);
    packer->source->packed_count++;
    packer->end_ns += gap_ns + (uint64_t)length_ns;
    packer->thread = thread;
    packer->trace->duration_ms =
        MAX(packer->trace->duration_ms, ms_of_ns(time_ns) + ms_of_ns(length_ns));
}

void packed_unpack(struct source *source)
{
    struct cursor c = cursor_over(buffer_bytes(&source->packed));
    uint64_t now_ns = 0;
    uint32_t thread = 0;

    ARRAY_RESERVE(source->samples, source->samples.count + source->packed_count);
    for (; source->packed_count > 0; source->packed_count--) {
        uint64_t head = cursor_varint(&c);
        if (head & 1) {
            thread = (uint32_t)cursor_varint(&c);
            now_ns += cursor_varint(&c);
        }
        uint64_t length_ns = cursor_varint(&c);
        ARRAY_PUSH(source->samples,
                   (struct sample){ ms_of_ns((int64_t)now_ns), ms_of_ns((int64_t)length_ns),
                                    (uint32_t)(head >> 1), thread });
        now_ns += length_ns;
    }
    buffer_free(&source->packed);
}
