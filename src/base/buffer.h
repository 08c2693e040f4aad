/* Growing text or bytes, always followed by a NUL. A zeroed buffer is empty. */
#ifndef STACKDIVE_BASE_BUFFER_H
#define STACKDIVE_BASE_BUFFER_H

#include "base/bytes.h"
#include "base/memory.h"

#include <stdarg.h>

struct buffer {
    char *data;
    size_t size, capacity;
};

void buffer_add(struct buffer *buffer, const void *data, size_t size);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_char(struct buffer *buffer, char c);
void buffer_repeat(struct buffer *buffer, const char *text, size_t times);
PRINTF_LIKE(2, 3) void buffer_format(struct buffer *buffer, const char *format, ...);
PRINTF_LIKE(2, 0) void buffer_vformat(struct buffer *buffer, const char *format, va_list arguments);
/* Shortens the content to `size` bytes; 0 clears it. */
void buffer_truncate(struct buffer *buffer, size_t size);
/* Hands the text to the caller to free(), and leaves the buffer empty. */
char *buffer_release(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

static inline const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

static inline struct bytes buffer_bytes(const struct buffer *buffer)
{
    return bytes_of(buffer_text(buffer), buffer->size);
}

#endif
