#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>

enum { FIRST_BLOCK = 1024, LARGEST_BLOCK = 1024 * 1024, ALIGNMENT = 8 };

struct arena_block {
    struct arena_block *older;
    size_t used, size;
    alignas(ALIGNMENT) unsigned char room[];
};

static void add_block(struct arena *arena, size_t wanted)
{
    size_t size = arena->newest ? MIN(arena->newest->size * 2, LARGEST_BLOCK) : FIRST_BLOCK;
    size = MAX(size, wanted);
    struct arena_block *block = allocate(1, sizeof *block + size);
    block->older = arena->newest;
    block->size = size;
    arena->newest = block;
}

void *arena_allocate(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
        out_of_memory();
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->newest || bytes > arena->newest->size - arena->newest->used)
        add_block(arena, bytes);

    void *room = arena->newest->room + arena->newest->used;
    arena->newest->used += bytes;
    return room;
}

char *arena_copy(struct arena *arena, struct bytes bytes)
{
    char *copy = arena_allocate(arena, bytes.size + 1, 1);
    return bytes.size ? memcpy(copy, bytes.data, bytes.size) : copy;
}

char *arena_text(struct arena *arena, const char *text)
{
    return arena_copy(arena, bytes_of_text(text));
}

char *arena_take(struct arena *arena, struct buffer *buffer)
{
    char *copy = arena_copy(arena, buffer_bytes(buffer));
    buffer_free(buffer);
    return copy;
}

char *arena_vformat(struct arena *arena, const char *format, va_list arguments)
{
    struct buffer text = { 0 };
    buffer_vformat(&text, format, arguments);
    return arena_take(arena, &text);
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(struct arena *arena)
{
    while (arena->newest) {
        struct arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
}
