#include "base/buffer.h"

#include "base/array.h"

#include <stdio.h>

/* Room for `more` bytes and the NUL after them. */
static void reserve(struct buffer *buffer, size_t more)
{
    if (!buffer->data || more >= buffer->capacity - buffer->size)
        buffer->data = array_grow(buffer->data, &buffer->capacity, buffer->size + more + 32, 1);
}

void buffer_add(struct buffer *buffer, const void *data, size_t size)
{
    reserve(buffer, size);
    if (size)
        memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_add_char(struct buffer *buffer, char c)
{
    reserve(buffer, 1);
    char *end = buffer->data + buffer->size++;
    end[0] = c;
    end[1] = '\0';
}

void buffer_repeat(struct buffer *buffer, const char *text, size_t times)
{
    size_t size = strlen(text);
    for (size_t i = 0; i < times; i++)
        buffer_add(buffer, text, size);
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(buffer, format, arguments);
    va_end(arguments);
}

void buffer_vformat(struct buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    reserve(buffer, 32);
    size_t room = buffer->capacity - buffer->size;
    int size = vsnprintf(buffer->data + buffer->size, room, format, arguments);
    if (size < 0)
        out_of_memory();
    if ((size_t)size >= room) {
        reserve(buffer, (size_t)size);
        vsnprintf(buffer->data + buffer->size, (size_t)size + 1, format, again);
    }
    buffer->size += (size_t)size;
    va_end(again);
}

void buffer_truncate(struct buffer *buffer, size_t size)
{
    if (size < buffer->size) {
        buffer->size = size;
        buffer->data[size] = '\0';
    }
}

char *buffer_release(struct buffer *buffer)
{
    char *text = buffer->data ? buffer->data : copy_text("");
    *buffer = (struct buffer){ 0 };
    return text;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){ 0 };
}
