/* Event payloads and stacks written in place, for the ETL and nettrace builders. */
#ifndef STACKDIVE_TESTS_SUPPORT_PAYLOAD_H
#define STACKDIVE_TESTS_SUPPORT_PAYLOAD_H

#include "base/buffer.h"
#include "base/guid.h"

struct payload_item {
    enum {
        ITEM_NUMBER,
        ITEM_POINTER,
        ITEM_VARINT,
        ITEM_REAL,
        ITEM_UTF16,
        ITEM_UTF8,
        ITEM_COUNTED,
        ITEM_BYTES,
        ITEM_ZEROS
    } kind;
    size_t size;
    uint64_t number;
    double real;
    const void *data;
};

struct payload {
    const struct payload_item *items;
    size_t count;
};

struct addresses {
    const uint64_t *items; /* leaf first */
    size_t count;
};

/* clang-format off */
#define U8(value) { .kind = ITEM_NUMBER, .size = 1, .number = (uint64_t)(value) }
#define U16(value) { .kind = ITEM_NUMBER, .size = 2, .number = (uint64_t)(value) }
#define U32(value) { .kind = ITEM_NUMBER, .size = 4, .number = (uint64_t)(value) }
#define U64(value) { .kind = ITEM_NUMBER, .size = 8, .number = (uint64_t)(value) }
#define PTR(value) { .kind = ITEM_POINTER, .number = (uint64_t)(value) }
#define VARINT(value) { .kind = ITEM_VARINT, .number = (uint64_t)(value) }
#define F64(value) { .kind = ITEM_REAL, .real = (value) }
#define WSTR(text) { .kind = ITEM_UTF16, .data = (text) } /* given as UTF-8; ends in a NUL */
#define ASTR(text) { .kind = ITEM_UTF8, .data = (text) } /* ends in a NUL */
#define COUNTED(text) { .kind = ITEM_COUNTED, .data = (text) } /* a u16 size, then UTF-8 */
#define RAW(bytes, count) { .kind = ITEM_BYTES, .size = (count), .data = (bytes) }
#define ZEROS(count) { .kind = ITEM_ZEROS, .size = (count) }

/* PAYLOAD(U32(1), WSTR("name")). It lasts until the end of the enclosing block. */
#define PAYLOAD(...) \
    ((struct payload){ (const struct payload_item[]){ __VA_ARGS__ }, \
                       COUNT_OF(((const struct payload_item[]){ __VA_ARGS__ })) })
#define NO_PAYLOAD ((struct payload){ 0 })

/* STACK(leaf, caller, root). */
#define STACK(...) \
    ((struct addresses){ (const uint64_t[]){ __VA_ARGS__ }, \
                         COUNT_OF(((const uint64_t[]){ __VA_ARGS__ })) })
#define NO_STACK ((struct addresses){ 0 })

/* The .NET runtime's payloads. Version 1 of a jitted method's load, unload or rundown. */
#define CLR_METHOD(id, module, address, size, type, name, signature) \
    PAYLOAD(U64(id), U64(module), U64(address), U32(size), U32(0x06000001), U32(8), WSTR(type), \
            WSTR(name), WSTR(signature), U16(0))
/* Version 1 of a module's load, unload or rundown. */
#define CLR_MODULE(id, path) \
    PAYLOAD(U64(id), U64(id), U32(0), U32(0), WSTR(path), WSTR(""), U16(0))
/* Event 80, version 1. */
#define CLR_EXCEPTION(type, message, flags) \
    PAYLOAD(WSTR(type), WSTR(message), PTR(0), U32(0x80131500), U16(flags), U16(0))
/* Event 250. */
#define CLR_CATCH(address, method_id, name) \
    PAYLOAD(U64(address), U64(method_id), WSTR(name), U16(0))
/* Event 1, version 1. */
#define CLR_GC_START(number, depth, reason) \
    PAYLOAD(U32(number), U32(depth), U32(reason), U32(0), U16(0))
/* Event 10, version 3. */
#define CLR_ALLOCATION(bytes, kind, type) \
    PAYLOAD(U32(bytes), U32(kind), U16(0), U64(bytes), PTR(1), WSTR(type), U32(0), PTR(0))
/* clang-format on */

void put_number(struct buffer *out, uint64_t number, size_t size);
void put_varint(struct buffer *out, uint64_t number);
void put_payload(struct buffer *out, struct payload payload, unsigned pointer_size);
void put_addresses(struct buffer *out, struct addresses addresses, unsigned pointer_size);
/* Adds zeros until the size is a multiple of `alignment`. */
void put_padding(struct buffer *out, size_t alignment);
/* Overwrites a number that is already there. */
void patch_number(struct buffer *out, size_t offset, uint64_t number, size_t size);

#endif
