/* The wire format of protocol buffers, as far as pprof needs it. */
#ifndef STACKDIVE_FORMATS_PPROF_PROTOBUF_H
#define STACKDIVE_FORMATS_PPROF_PROTOBUF_H

#include "base/buffer.h"
#include "base/cursor.h"

enum protobuf_type {
    PROTOBUF_VARINT = 0,
    PROTOBUF_FIXED64 = 1,
    PROTOBUF_BYTES = 2,
    PROTOBUF_FIXED32 = 5
};

/* A tag and a value or length. */
enum { PROTOBUF_LONGEST_HEAD = 20 };

struct protobuf_field {
    uint64_t number;
    enum protobuf_type type;
    uint64_t value; /* for PROTOBUF_BYTES, their length */
    struct bytes bytes;
};

/* Reads a field up to its bytes. A malformed one fails the cursor. */
struct protobuf_field protobuf_head(struct cursor *c);
/* False at the end of the message, and at damage, which fails the cursor. */
bool protobuf_next(struct cursor *c, struct protobuf_field *field);

/* These leave out a zero, as the format expects. */
void protobuf_add_number(struct buffer *out, unsigned field, uint64_t value);
void protobuf_add_double(struct buffer *out, unsigned field, double value);

void protobuf_add_varint(struct buffer *out, uint64_t value);
/* Adds the content of `message` as a field, and clears it. */
void protobuf_add_message(struct buffer *out, unsigned field, struct buffer *message);

#endif
