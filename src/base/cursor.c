#include "base/cursor.h"

float cursor_f32(struct cursor *c)
{
    uint32_t bits = cursor_u32(c);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

double cursor_f64(struct cursor *c)
{
    uint64_t bits = cursor_u64(c);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

struct guid cursor_guid(struct cursor *c)
{
    struct guid guid = { 0 };
    struct bytes bytes = cursor_take(c, sizeof guid.bytes);
    if (bytes.size)
        memcpy(guid.bytes, bytes.data, sizeof guid.bytes);
    return guid;
}

static struct bytes take_terminated(struct cursor *c, size_t size, size_t terminator_size)
{
    struct bytes text = cursor_take(c, size);
    cursor_skip(c, terminator_size);
    return cursor_ok(c) ? text : (struct bytes){ 0 };
}

struct bytes cursor_text8(struct cursor *c)
{
    size_t left = cursor_left(c);
    return take_terminated(c, left ? strnlen((const char *)c->data + c->position, left) : 0, 1);
}

struct bytes cursor_text16(struct cursor *c)
{
    const uint64_t ones = UINT64_C(0x0001000100010001);
    size_t end = c->position;

    /* Four units are passed at once while none is 0, which a borrow into its top bit would show. */
    for (uint64_t units; end + sizeof units <= c->size; end += sizeof units) {
        memcpy(&units, c->data + end, sizeof units);
        if ((units - ones) & ~units & ones << 15)
            break;
    }
    while (end + 1 < c->size && (c->data[end] | c->data[end + 1]))
        end += 2;
    return take_terminated(c, end - c->position, 2);
}
