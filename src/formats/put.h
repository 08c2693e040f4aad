/* Little-endian writing, the reverse of a cursor's reading. */
#ifndef STACKDIVE_FORMATS_PUT_H
#define STACKDIVE_FORMATS_PUT_H

#include "base/buffer.h"

void buffer_put_number(struct buffer *out, uint64_t number, size_t width);
/* Unsigned LEB128. */
void buffer_put_varint(struct buffer *out, uint64_t number);
/* Appends UTF-8 text as UTF-16, with a terminator. */
void buffer_put_utf16(struct buffer *out, const char *text);

#endif
